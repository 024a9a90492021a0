load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/statechart:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//vclock:instant",
        "@sys//:absl",
    ],
)

unit_test(
    name = "steps_test",
    deps = [
        ":steps",
        "//tester/statechart/core",
        "//tester/statechart/simulator",
        "//tester/statechart/testing",
    ],
)
