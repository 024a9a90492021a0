load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:net"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/base",
        "//vclock/world",
        "@sys//:absl",
    ],
)

unit_test(
    name = "medium_test",
    deps = [":net"],
)
