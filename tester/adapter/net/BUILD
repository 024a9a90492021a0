load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_folder(
    joined = True,
    deps = [
        "//tester/adapter",
        "//tester/adapter/codec",
        "//vclock/net",
        "//vclock/world",
        "@sys//:re2",
    ],
)

unit_test(
    name = "beats_test",
    deps = [":net"],
)
