# Ordinary programs that know nothing of Lockstep, each with its model and spec.
filegroup(
    name = "installed",
    srcs = [
        "//demos/coap:files",
        "//demos/cooler:files",
        "//demos/gmac:files",
        "//demos/interrupts:files",
        "//demos/lamp:files",
        "//demos/mqtt:files",
        "//demos/redis:files",
        "//demos/tanks:files",
        "//demos/train-gate:files",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
)
