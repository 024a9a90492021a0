"""A GoogleTest that runs the real `lockstep` binary, through //tests/support."""

load("//tools/bazel:cc.bzl", "cc_test")

def end_to_end_test(name, srcs = None, deps = [], tags = [], **attributes):
    cc_test(
        name = name,
        srcs = srcs or [name + ".cc"],
        tags = tags + ["no-sandbox"],  # The sandbox's user namespace has only one user.
        deps = deps + ["//tests/support", "@sys//:gtest_main"],
        **attributes
    )
