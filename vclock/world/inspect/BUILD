load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:world"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/base",
        "//vclock/daemon",
        "@sys//:absl",
    ],
)
