load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_folder(
    joined = True,
    deps = [
        "//tester/online:types",
        "//tester/spec",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "codec_test",
    deps = [":codec"],
)
