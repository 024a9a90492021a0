load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "testing",
    srcs = [
        "dump.cc",
        "random_design.cc",
        "sketch.cc",
    ],
    hdrs = [
        "random_design.h",
        "sketch.h",
    ],
    joined = True,
    optimised = False,
    deps = [
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/statechart/scxml",
        "@sys//:absl",
    ],
)
