filegroup(
    name = "docs",
    srcs = glob([
        "*.md",
        "docs/**",
    ]),
    visibility = [
        "//tests:__subpackages__",
        "//tools/install:__pkg__",
    ],
)
