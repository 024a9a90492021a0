load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

cc_library(
    name = "subprocess",
    srcs = ["subprocess.cc"],
    hdrs = ["subprocess.h"],
    visibility = [
        "//tester/statechart/verify:__pkg__",
        "//tests:__subpackages__",
        "//tools/bench:__pkg__",
    ],
)

unit_test(
    name = "subprocess_test",
    deps = [":subprocess"],
)
