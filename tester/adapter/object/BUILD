load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_folder(deps = ["//tester/adapter"])
