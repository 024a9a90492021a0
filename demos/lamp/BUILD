load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:lockstep_test.bzl", "lockstep_test")

cc_binary(
    name = "lamp",
    srcs = ["lamp.cc"],
    linkopts = ["-pthread"],
)

filegroup(
    name = "files",
    srcs = [
        "demo.txt",
        "lamp.cc",
        "lamp.toml",
        "lamp.xml",
        ":lamp",
    ],
    visibility = ["//demos:__pkg__"],
)

lockstep_test(
    name = "lamp_test",
    data = [
        "lamp.xml",
        ":lamp",
    ],
    runs = 10,
    shard_count = 2,
    spec = "lamp.toml",
)
