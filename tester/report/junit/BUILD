load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:report"])

cc_library(
    name = "junit",
    srcs = ["junit.cc"],
    hdrs = ["junit.h"],
    deps = [
        "//tester/online:types",
        "@sys//:absl",
        "@sys//:pugixml",
        "@sys//:re2",
    ],
)
