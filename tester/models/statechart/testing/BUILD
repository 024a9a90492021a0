load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "testing",
    srcs = [
        "dump.cc",
        "random_design.cc",
        "sketch.cc",
    ],
    hdrs = [
        "lamps.h",
        "random_design.h",
        "sketch.h",
    ],
    joined = True,
    optimised = False,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/scxml",
        "@sys//:absl",
    ],
)

cc_library(
    name = "files",
    testonly = True,
    hdrs = ["files.h"],
    deps = [
        ":testing",
        "//tester/models/statechart/input",
        "@sys//:gtest",
    ],
)

cc_library(
    name = "exploration",
    testonly = True,
    hdrs = [
        "all_runs.h",
        "exploration.h",
    ],
    deps = ["//tester/models/statechart/simulator:session"],
)
