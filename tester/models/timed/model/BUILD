load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    deps = [
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)
