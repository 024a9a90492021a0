load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "bank",
    srcs = ["bank.c"],
    # So that a report has its lines.
    copts = [
        "-g",
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    linkopts = ["-pthread"],
)

filegroup(
    name = "files",
    srcs = [
        "bank.c",
        "demo.txt",
        ":bank",
    ],
    visibility = ["//demos:__pkg__"],
)
