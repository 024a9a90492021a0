load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_folder(
    deps = [
        "//tester/spec",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)
