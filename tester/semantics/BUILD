load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/campaign:__subpackages__",
    "//tester/generate:__subpackages__",
    "//tester/online:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/search:__subpackages__",
    "//tester/spec:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "semantics",
    srcs = [
        "actions.cc",
        "actions.h",
        "clock_bounds.cc",
        "evaluator.cc",
        "evaluator.h",
        "roles.cc",
        "semantics.cc",
        "state.cc",
    ],
    hdrs = [
        "clock_bounds.h",
        "roles.h",
        "semantics.h",
        "state.h",
    ],
    deps = [
        "//tester/model",
        "//tester/zone",
        "@sys//:absl",
    ],
)

unit_test(
    name = "semantics_test",
    deps = [
        ":semantics",
        "//tester/uppaal",
    ],
)
