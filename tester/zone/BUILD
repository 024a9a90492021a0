load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/model:__subpackages__",
    "//tester/generate:__subpackages__",
    "//tester/hybrid:__subpackages__",
    "//tester/online:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/search:__subpackages__",
    "//tester/semantics:__subpackages__",
    "//tester/spec:__subpackages__",
    "//tester/statechart/verify:__pkg__",
    "//tester/uppaal:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
    hdrs = ["property.h"],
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
