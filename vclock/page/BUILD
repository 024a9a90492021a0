load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:page"])

cc_folder(
)
