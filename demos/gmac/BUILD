load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "gmac",
    srcs = [
        "gmac.cc",
        "mac.h",
    ],
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [":gmac"],
    visibility = ["//demos:__pkg__"],
)
