load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:daemon"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "daemon_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":daemon"],
)
