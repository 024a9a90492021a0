load("//tools/bazel:cc.bzl", "cc_library")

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
    visibility = ["//tester/statechart/input:__pkg__"],
    deps = [
        "//tester/model",
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/xml",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
