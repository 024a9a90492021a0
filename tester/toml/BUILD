load("//tools/bazel:cc.bzl", "cc_library")

cc_library(
    name = "toml",
    hdrs = [
        "table_reader.h",
        "toml_file.h",
    ],
    visibility = ["//tester:__subpackages__"],
    deps = [
        "@sys//:absl",
        "@sys//:toml",
    ],
)
