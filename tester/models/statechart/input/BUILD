load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "file_kind",
    srcs = ["file_kind.cc"],
    hdrs = ["file_kind.h"],
    deps = [
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)

cc_library(
    name = "input",
    srcs = [
        "chart_files.cc",
        "chart_files.h",
        "read_design.cc",
    ],
    hdrs = ["read_design.h"],
    joined = True,
    deps = [
        ":file_kind",
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/scxml",
        "//tester/models/statechart/xmi",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "input_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":input",
        "//tester/models/statechart/testing:files",
        "//tester/text",
        "@sys//:absl",
    ],
)
