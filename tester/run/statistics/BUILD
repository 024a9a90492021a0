load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_library(
    name = "frequency",
    hdrs = ["frequency.h"],
    deps = ["//tester/online:types"],
)

cc_library(
    name = "statistics",
    srcs = [
        "assessment.cc",
        "inference.cc",
    ],
    hdrs = [
        "assessment.h",
        "inference.h",
    ],
    deps = [
        ":frequency",
        "//tester/online:types",
        "@sys//:absl",
        "@sys//:boost_math",
    ],
)

unit_test(
    name = "statistics_test",
    deps = [
        ":statistics",
        "//tester/online",
    ],
)
