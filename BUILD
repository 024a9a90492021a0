filegroup(
    name = "docs",
    srcs = glob([
        "*.md",
        "docs/**",
    ]),
    visibility = [
        "//tester/run/profile:__pkg__",
        "//tests:__subpackages__",
        "//tools/install:__pkg__",
    ],
)

# What lockstep_test runs. An install has a target of the same name.
alias(
    name = "lockstep",
    actual = "//tools/lockstep",
    visibility = ["//visibility:public"],
)
