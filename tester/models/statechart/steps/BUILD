load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/timed/model",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "steps_test",
    deps = [
        ":steps",
        "//tester/models/statechart/core",
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
        "//tester/models/statechart/testing:exploration",
    ],
)
