load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_library(
    name = "suite",
    srcs = ["test.cc"],
    hdrs = ["test.h"],
    deps = [
        "//tester/models/timed/search",
        "//tester/online",
        "//tester/run",
        "@sys//:absl",
    ],
)

cc_library(
    name = "making",
    srcs = [
        "folder.cc",
        "generation.cc",
        "source_code.cc",
    ],
    hdrs = [
        "folder.h",
        "generation.h",
        "source_code.h",
    ],
    joined = True,
    deps = [
        ":suite",
        "//tester/generate",
    ],
)
