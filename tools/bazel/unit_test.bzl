"""A GoogleTest that sits beside its source, and also runs under ASan and UBSan."""

load("@rules_cc//cc:defs.bzl", "cc_test")

def unit_test(name, deps, srcs = None, **attributes):
    cc_test(
        name = name,
        size = "small",
        timeout = "moderate",
        srcs = srcs or [name + ".cc"],
        copts = ["-O0", "-U_FORTIFY_SOURCE"],  # Optimising a test takes longer than running it.
        tags = ["unit"],
        deps = deps + ["@sys//:gtest_main"],
        **attributes
    )
