load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester/library:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "suite",
    srcs = [
        "purposes.cc",
        "purposes.h",
        "test.cc",
    ],
    hdrs = ["test.h"],
    joined = True,
    deps = [
        "//tester/online",
        "//tester/run",
        "//tester/search",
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
