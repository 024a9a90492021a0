load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "result",
    hdrs = ["result.h"],
    deps = [
        "//tester/models:verdict",
        "//tester/models/statechart:design",
    ],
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
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/steps",
        "//tester/models/timed/zone",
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
        "//tester/models/statechart/testing",
    ],
)
