load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools:__subpackages__"])

cc_library(
    name = "medium",
    srcs = [
        "medium.cc",
        "records.cc",
        "topology.cc",
    ],
    hdrs = [
        "medium.h",
        "records.h",
        "topology.h",
    ],
    joined = True,
    deps = [
        "//tester/online",
        "//tester/spec",
        "//vclock:duration_text",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

cc_library(
    name = "net",
    srcs = [
        "antenna.cc",
        "monitored.cc",
        "network.cc",
        "nodes.cc",
    ],
    hdrs = [
        "antenna.h",
        "monitored.h",
        "network.h",
        "nodes.h",
    ],
    joined = True,
    deps = [
        ":medium",
        "//tester/adapter:process",
        "//vclock:descriptor",
        "//vclock:world",
    ],
)

unit_test(
    name = "medium_test",
    deps = [":medium"],
)
