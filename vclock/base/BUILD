load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//vclock:__subpackages__",
])

cc_library(
    name = "base",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    joined = True,
    deps = [
        "//vclock:descriptor",
        "@sys//:absl",
    ],
)

unit_test(
    name = "base_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":base"],
)
