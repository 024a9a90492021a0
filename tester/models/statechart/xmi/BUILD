load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "xmi",
    srcs = [
        "annotations.cc",
        "annotations.h",
        "element.cc",
        "element.h",
        "labels.cc",
        "labels.h",
        "machine.cc",
        "machine.h",
        "objects.cc",
        "objects.h",
        "reader.cc",
        "variables.cc",
        "variables.h",
    ],
    hdrs = ["reader.h"],
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/timed/model",
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
