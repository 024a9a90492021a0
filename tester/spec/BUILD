load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:spec"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/statechart/input:file_kind",
        "//tester/online:types",
        "//tester/text",
        "//vclock/net",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "spec_test",
    deps = [":spec"],
)

unit_test(
    name = "topology_test",
    deps = [":spec"],
)
