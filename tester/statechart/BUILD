load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/statechart:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "design",
    hdrs = ["design.h"],
    deps = ["//vclock:instant"],
)
