load("//tools/bazel:cc.bzl", "cc_library")

cc_library(
    name = "junit",
    srcs = ["junit.cc"],
    hdrs = ["junit.h"],
    visibility = [
        "//tester/campaign:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//tester/online:types",
        "@sys//:absl",
        "@sys//:pugixml",
        "@sys//:re2",
    ],
)
