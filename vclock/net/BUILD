load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:net"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/base",
        "//vclock/world",
        "@sys//:absl",
        "@sys//:re2",
    ],
)
