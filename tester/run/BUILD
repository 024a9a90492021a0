load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_folder(
    joined = True,
    deps = [
        "//tester/adapter/fmi",
        "//tester/adapter/log",
        "//tester/adapter/net",
        "//tester/adapter/process",
        "//tester/models/hybrid/spaceex",
        "//tester/models/statechart/core",
        "//tester/models/statechart/input",
        "//tester/models/statechart/timed",
        "//tester/models/timed/uppaal",
        "//tester/online",
        "//tester/online/hybrid",
        "//tester/run/profile",
        "//tester/run/statistics",
        "//tester/spec",
        "@sys//:absl",
    ],
)

unit_test(
    name = "run_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":run"],
)
