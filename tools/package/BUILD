filegroup(
    name = "package",
    srcs = [
        "control.in",
        "copyright.in",
        "deb.sh",
        "lintian-overrides",
        "package.sh",
        "//tools/dev:packages.sh",
    ],
    visibility = ["//tests/install:__pkg__"],
)
