load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/run:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
        "//tester/model",
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/statechart/steps",
        "//tester/statechart/verify",
        "//tester/uppaal",
        "//vclock:duration_text",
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
        "//tester/online",
        "//tester/search",
        "//tester/statechart/simulator",
        "//tester/statechart/testing",
    ],
)
