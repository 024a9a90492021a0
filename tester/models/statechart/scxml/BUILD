load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "scxml",
    srcs = [
        "content.cc",
        "content.h",
        "document.cc",
        "document.h",
        "done_events.cc",
        "histories.cc",
        "histories.h",
        "reader.cc",
    ],
    hdrs = [
        "done_events.h",
        "reader.h",
    ],
    joined = True,
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/text",
        "@sys//:absl",
    ],
)
