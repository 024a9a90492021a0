load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/report:__subpackages__",
    "//tester/statechart:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "result",
    hdrs = ["result.h"],
    deps = ["//tester/statechart:design"],
)

cc_library(
    name = "verify",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["result.h"],
    ),
    joined = True,
    deps = [
        ":result",
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/statechart/steps",
        "//tester/zone",
        "//tools/subprocess",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
        "@sys//:re2",
    ],
)

unit_test(
    name = "verify_test",
    deps = [
        ":verify",
        "//tester/statechart/testing",
    ],
)
