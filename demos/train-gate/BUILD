load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "gate",
    srcs = ["gate.cc"],
    linkopts = ["-pthread"],
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [":gate"],
    visibility = ["//demos:__pkg__"],
)
