load("@rules_cc//cc:defs.bzl", "cc_library")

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
    deps = [
        ":suite",
        "//tester/generate",
        "//tester/uppaal:test_code",
    ],
)
