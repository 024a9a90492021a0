load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "zone",
    srcs = [
        "kernels.cc",
        "zone.cc",
    ],
    hdrs = [
        "bound.h",
        "kernels.h",
        "zone.h",
    ],
    copts = ["-O3"],  # Lets the compiler vectorise loops of unknown length.
    deps = ["@sys//:absl"],
)

cc_library(
    name = "property",
    testonly = True,
    hdrs = ["testing/property.h"],
    deps = [
        "@sys//:gtest",
        "@sys//:rapidcheck",
    ],
)

unit_test(
    name = "zone_test",
    deps = [
        ":property",
        ":zone",
    ],
)
