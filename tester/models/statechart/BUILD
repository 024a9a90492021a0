load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "design",
    hdrs = ["design.h"],
    deps = [
        "//tester/text",
        "//vclock/base",
    ],
)
