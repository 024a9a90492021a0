# Ordinary programs that know nothing of Lockstep, each with its model and spec.
filegroup(
    name = "installed",
    srcs = [
        "//demos/lamp:files",
        "//demos/train-gate:files",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
)
