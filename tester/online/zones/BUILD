load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:online"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/hybrid",
        "//tester/online",
        "@sys//:absl",
    ],
)

unit_test(
    name = "zones_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
        "//tester/models/statechart/testing:exploration",
        "//tester/models/statechart/timed",
        "//tester/online:testing",
    ],
)
