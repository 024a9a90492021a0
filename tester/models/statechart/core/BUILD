load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/statechart:design",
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
