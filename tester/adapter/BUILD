load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_folder(
    deps = [
        "//tester/online:types",
        "//tester/spec",
        "//vclock/world",
        "@sys//:absl",
    ],
)
