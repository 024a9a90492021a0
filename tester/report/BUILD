load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:report"])

cc_folder(
    joined = True,
    deps = [
        "//tester/report/junit",
        "//tester/run",
        "//tester/run/campaign",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "report_test",
    deps = [":report"],
)

unit_test(
    name = "campaign_test",
    deps = [":report"],
)
