filegroup(
    name = "docs",
    srcs = glob([
        "*.md",
        "docs/**",
    ]),
    visibility = ["//tools/install:__pkg__"],
)
