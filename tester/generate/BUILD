load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

cc_library(
    name = "generate",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    joined = True,
    visibility = [
        "//tester/suite:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//tester/model",
        "//tester/search",
        "//tester/semantics",
        "//tester/zone",
        "@sys//:absl",
    ],
)

unit_test(
    name = "generate_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":generate",
        "//tester/uppaal",
    ],
)
