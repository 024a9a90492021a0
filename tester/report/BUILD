load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_folder(
    joined = True,
    deps = [
        "//tester/adapter/log",
        "//tester/online:types",
        "//tester/run/statistics:tally",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "report_test",
    deps = [":report"],
)
