load("@rules_cc//cc:defs.bzl", "cc_binary")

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
