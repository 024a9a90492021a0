load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/xml",
        "@sys//:absl",
    ],
)
