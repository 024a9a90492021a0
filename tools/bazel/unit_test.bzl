"""A GoogleTest that sits beside its source, and also runs under ASan and UBSan."""

load("//tools/bazel:cc.bzl", "cc_test")

def unit_test(name, deps, srcs = None, **attributes):
    cc_test(
        name = name,
        size = "small",
        timeout = "moderate",
        srcs = srcs or [name + ".cc"],
        tags = ["unit"],
        deps = deps + ["@sys//:gtest_main"],
        **attributes
    )
