load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
        "//tester/model",
        "//tester/statechart:design",
        "//vclock:duration_text",
        "//vclock:instant",
        "@sys//:absl",
    ],
)

unit_test(
    name = "core_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":core",
        "//tester/statechart/testing",
    ],
)
