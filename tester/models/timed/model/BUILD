load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    apart = ["machine.cc"],
    joined = True,
    deps = [
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)
