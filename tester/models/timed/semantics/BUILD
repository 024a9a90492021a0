load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    deps = [
        "//tester/models/timed/model",
        "//tester/models/timed/zone",
        "@sys//:absl",
    ],
)

unit_test(
    name = "semantics_test",
    deps = [
        ":semantics",
        "//tester/models/timed/uppaal",
    ],
)
