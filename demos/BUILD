# Ordinary programs that know nothing of Lockstep, most with a model and a spec.
filegroup(
    name = "installed",
    srcs = [
        "//demos/coap:files",
        "//demos/cooler:files",
        "//demos/gmac:files",
        "//demos/interrupts:files",
        "//demos/lamp:files",
        "//demos/mqtt:files",
        "//demos/race:files",
        "//demos/redis:files",
        "//demos/tanks:files",
        "//demos/train-gate:files",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
)
