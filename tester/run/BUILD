load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/campaign:__subpackages__",
    "//tester/library:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "simplify",
    srcs = ["simplify.cc"],
    hdrs = ["simplify.h"],
    deps = ["//tester/online:types"],
)

cc_library(
    name = "models",
    srcs = ["models.cc"],
    hdrs = ["models.h"],
    deps = [
        "//tester/model",
        "//tester/spec",
        "//tester/statechart/core",
        "//tester/statechart/input",
        "//tester/statechart/timed",
        "//tester/uppaal",
        "@sys//:absl",
    ],
)

cc_library(
    name = "run",
    srcs = [
        "convergence.cc",
        "convergence.h",
        "inputs.cc",
        "judge.h",
        "loose_readings.cc",
        "loose_readings.h",
        "polls.cc",
        "refine.cc",
        "refine.h",
        "replay.cc",
        "run.cc",
        "shrink.cc",
        "sources.cc",
        "unread_actions.cc",
        "unread_actions.h",
        "witness.h",
    ],
    hdrs = [
        "inputs.h",
        "run.h",
        "sources.h",
        "usage.h",
    ],
    deps = [
        ":models",
        ":simplify",
        "//tester/adapter:lines",
        "//tester/adapter:process",
        "//tester/fmi",
        "//tester/fmi:precision",
        "//tester/hybrid",
        "//tester/model",
        "//tester/online",
        "//tester/profile",
        "//tester/report",
        "//tester/spaceex",
        "//tester/spec",
        "//vclock:world",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "run_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":run",
        ":simplify",
    ],
)
