load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "simulator",
    srcs = [
        "execution.cc",
        "execution.h",
        "plans.cc",
        "reactions.cc",
        "simulator.cc",
        "statements.cc",
    ],
    hdrs = ["simulator.h"],
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//vclock/base",
        "@sys//:absl",
    ],
)

cc_library(
    name = "session",
    srcs = [
        "player.cc",
        "session.cc",
    ],
    hdrs = [
        "player.h",
        "session.h",
    ],
    joined = True,
    deps = [
        ":simulator",
        "//tester/text",
    ],
)

unit_test(
    name = "simulator_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":session",
        "//tester/models/statechart/scxml",
        "//tester/models/statechart/testing",
        "//tester/models/statechart/testing:exploration",
    ],
)
