load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "xml",
    srcs = ["xml_file.cc"],
    hdrs = ["xml_file.h"],
    deps = [
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
