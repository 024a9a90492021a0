load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

PUBLIC = [
    "arithmetic.h",
    "build.h",
    "lower.h",
    "machine.h",
    "program.h",
    "transient.h",
]

cc_library(
    name = "steps",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC + ["*_test.cc"],
    ),
    hdrs = PUBLIC,
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "steps_test",
    deps = [
        ":steps",
        "//tester/models/statechart/core",
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
    ],
)
