load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester/library:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "suite",
    srcs = ["test.cc"],
    hdrs = ["test.h"],
    deps = [
        "//tester/online",
        "//tester/run",
        "@sys//:absl",
    ],
)

cc_library(
    name = "making",
    srcs = [
        "folder.cc",
        "making.cc",
    ],
    hdrs = [
        "folder.h",
        "making.h",
    ],
    joined = True,
    deps = [
        ":suite",
        "//tester/generate",
        "//tester/uppaal:test_code",
    ],
)
