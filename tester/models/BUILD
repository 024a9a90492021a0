load("//tools/bazel:cc.bzl", "cc_library")

cc_library(
    name = "verdict",
    hdrs = ["verdict.h"],
    visibility = ["//tools/bazel/layers:models"],
)
