load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

INTERNAL = [
    "planner.h",
    "texts.h",
]

cc_library(
    name = "core",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ) + INTERNAL,
    hdrs = glob(
        ["*.h"],
        exclude = INTERNAL,
    ),
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/timed/model",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "core_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":core",
        "//tester/models/statechart/testing",
    ],
)
