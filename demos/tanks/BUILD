load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "pump",
    srcs = ["pump.cc"],
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [":pump"],
    visibility = ["//demos:__pkg__"],
)
