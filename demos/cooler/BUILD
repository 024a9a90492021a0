load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "cooler",
    srcs = ["cooler.cc"],
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [":cooler"],
    visibility = ["//demos:__pkg__"],
)
