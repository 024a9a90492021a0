load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_folder(
    copts = ["-ffp-contract=off"],  # Fused operations round otherwise, and only some CPUs have them.
    joined = True,
    deps = [
        "//tester/online/inputs",
        "//tester/run/statistics:frequency",
        "//tester/spec",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "profile_test",
    data = ["//:docs"],
    deps = [
        ":profile",
        "//tester/online:testing",
        "//tester/run/statistics",
    ],
)
