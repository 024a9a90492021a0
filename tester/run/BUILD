load("@rules_cc//cc:defs.bzl", "cc_library")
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
    name = "run",
    srcs = [
        "inputs.cc",
        "judge.h",
        "replay.cc",
        "run.cc",
        "shrink.cc",
        "witness.h",
    ],
    hdrs = [
        "inputs.h",
        "run.h",
        "usage.h",
    ],
    deps = [
        ":simplify",
        "//tester/adapter:process",
        "//tester/model",
        "//tester/online",
        "//tester/profile",
        "//tester/report",
        "//tester/spec",
        "//tester/uppaal",
        "//vclock:world",
        "@sys//:absl",
    ],
)

unit_test(
    name = "run_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":run",
        ":simplify",
    ],
)
