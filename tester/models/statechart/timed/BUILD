load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "timed",
    srcs = [
        "automata.cc",
        "automata.h",
        "functions.cc",
        "functions.h",
        "inputs.cc",
        "inputs.h",
        "outline.cc",
        "outline.h",
        "queries.cc",
        "queries.h",
        "translate.cc",
        "unread_actions.cc",
        "unread_actions.h",
    ],
    hdrs = ["translate.h"],
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/steps",
        "//tester/models/statechart/verify",
        "//tester/models/timed/model",
        "//tester/models/timed/uppaal",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "timed_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":timed",
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
        "//tester/models/timed/search",
    ],
)
