load("//tools/bazel:cc.bzl", "cc_library")

cc_library(
    name = "precision",
    hdrs = ["precision.h"],
    visibility = ["//tester/run:__subpackages__"],
    deps = ["//vclock:instant"],
)

cc_library(
    name = "protocol",
    srcs = ["protocol.cc"],
    hdrs = ["protocol.h"],
    visibility = ["//tester/fmi:__subpackages__"],
    deps = [
        ":precision",
        "//tester/spec",
        "//vclock:instant",
        "@sys//:absl",
    ],
)

cc_library(
    name = "fmi",
    srcs = [
        "bare_clock.cc",
        "bare_clock.h",
        "cosimulation.cc",
        "host_process.cc",
        "host_process.h",
        "lateness.cc",
        "lateness.h",
    ],
    hdrs = ["cosimulation.h"],
    joined = True,
    visibility = [
        "//tester/run:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":precision",
        ":protocol",
        "//tester/adapter:lines",
        "//tester/adapter:process",
        "//tester/online:types",
        "//tester/spec",
        "//vclock:descriptor",
        "//vclock:duration_text",
        "//vclock:world",
        "@sys//:absl",
    ],
)
