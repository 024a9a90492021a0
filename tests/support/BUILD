load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//tests:__subpackages__"])

cc_library(
    name = "support",
    testonly = True,
    srcs = ["support.cc"],
    hdrs = ["support.h"],
    copts = ["-O0", "-U_FORTIFY_SOURCE"],
    data = ["//tools/lockstep"],
    deps = [
        "//tools/subprocess",
        "@sys//:gtest",
    ],
)
