load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:base"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/page",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "base_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":base"],
)
