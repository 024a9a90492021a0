load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tests:__subpackages__"])

cc_library(
    name = "support",
    testonly = True,
    srcs = ["support.cc"],
    hdrs = ["support.h"],
    optimised = False,
    data = ["//tools/lockstep"],
    deps = [
        "//vclock/base",
        "@sys//:gtest",
    ],
)

cc_library(
    name = "confined",
    testonly = True,
    srcs = ["confined.cc"],
    hdrs = ["confined.h"],
    optimised = False,
    deps = [":support"],
)

cc_library(
    name = "manual",
    testonly = True,
    srcs = ["manual.cc"],
    hdrs = ["manual.h"],
    optimised = False,
    data = ["//:docs"],
    deps = [
        ":support",
        "@sys//:re2",
    ],
)

cc_library(
    name = "own_network",
    testonly = True,
    srcs = ["own_network.cc"],
    alwayslink = True,
    deps = ["//vclock/base"],
)

# See tools/dev/test_libcs.sh.
config_setting(
    name = "other_glibc",
    define_values = {"other_glibc": "yes"},
)

filegroup(
    name = "cases_sources",
    srcs = [
        "cases.c",
        "cases.h",
        "channels.c",
        "channels.h",
        "musl.h",
    ],
)

cc_library(
    name = "cases",
    testonly = True,
    srcs = [
        "cases.c",
        "channels.c",
    ],
    hdrs = [
        "cases.h",
        "channels.h",
    ],
    defines = ["_GNU_SOURCE"],
    linkopts = ["-pthread"],
)

cc_library(
    name = "case_runner",
    testonly = True,
    srcs = ["case_runner.cc"],
    optimised = False,
    deps = [":confined"],
)
