load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/steps",
        "//tester/models/timed/model",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "timed_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":timed",
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
        "//tester/models/timed/search",
    ],
)
