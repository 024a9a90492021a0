load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
