load("//tools/bazel:cc.bzl", "cc_binary", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")
load("//tools/bazel:version.bzl", "VERSION")

cc_library(
    name = "subcommand",
    srcs = [
        "flags.cc",
        "memory_limit.cc",
    ],
    hdrs = [
        "flags.h",
        "memory_limit.h",
        "subcommand.h",
    ],
    deps = [
        "//tester/report",
        "//vclock/base",
        "//vclock/world",
        "@sys//:absl",
    ],
)

unit_test(
    name = "memory_limit_test",
    deps = [":subcommand"],
)

cc_library(
    name = "run",
    srcs = [
        "run.cc",
        "status.cc",
    ],
    hdrs = [
        "run.h",
        "status.h",
    ],
    deps = [":subcommand"],
)

cc_library(
    name = "test",
    srcs = [
        "campaign.cc",
        "demo.cc",
        "generate.cc",
        "live_view.cc",
        "merge.cc",
        "net.cc",
        "net_report.cc",
        "net_report.h",
        "profile.cc",
        "replay.cc",
        "shrink.cc",
        "suite.cc",
        "test.cc",
        "verify.cc",
    ],
    hdrs = [
        "campaign.h",
        "live_view.h",
        "net.h",
        "profile.h",
        "report_files.h",
        "shrink.h",
        "suite.h",
        "test.h",
        "verify.h",
    ],
    data = ["//demos:installed"],
    deps = [
        ":subcommand",
        "//tester/adapter/net",
        "//tester/models/statechart/core",
        "//tester/models/statechart/input",
        "//tester/models/statechart/verify",
        "//tester/report",
        "//tester/run",
        "//tester/run:models",
        "//tester/run/campaign",
        "//tester/run/profile",
        "//tester/run/statistics",
        "//tester/run/suite",
        "//tester/run/suite:making",
        "//tester/spec",
    ],
)

cc_library(
    name = "check",
    srcs = [
        "check.cc",
        "check_report.cc",
        "check_report.h",
    ],
    hdrs = ["check.h"],
    deps = [
        ":subcommand",
        "//tester/models/hybrid/spaceex",
        "//tester/models/timed/search",
        "//tester/models/timed/uppaal",
        "//tester/online/hybrid",
        "//tester/run:models",
        "@sys//:absl",
        "@sys//:json",
    ],
)

cc_library(
    name = "simulate",
    srcs = [
        "simulate.cc",
        "simulate_report.cc",
        "simulate_report.h",
    ],
    hdrs = ["simulate.h"],
    joined = True,
    deps = [
        ":subcommand",
        "//tester/models/statechart/core",
        "//tester/models/statechart/input",
        "//tester/models/statechart/simulator:session",
        "//tester/online",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
    ],
)

cc_library(
    name = "reference",
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    deps = [
        ":subcommand",
        "@sys//:absl",
    ],
)

cc_library(
    name = "tron",
    hdrs = ["tron.h"],
    deps = [
        ":subcommand",
        "//tester/tron",
    ],
)

cc_binary(
    name = "lockstep",
    srcs = ["main.cc"],
    data = ["//tester/adapter/fmi/host:lockstep-fmu"],
    additional_linker_inputs = ["//tester/tron:exports.lds"],
    # Loading the C++ runtime would be a quarter of what `lockstep run` adds to a command. It is taken
    # whole because the libraries that need it come later on the command line.
    linkopts = [
        "-Wl,--whole-archive,-l:libstdc++.a,--no-whole-archive,--as-needed",
        "-static-libgcc",
        # That runtime stays private, since an adapter library brings its own.
        "-Wl,--version-script=$(location //tester/tron:exports.lds)",
    ],
    local_defines = ['LOCKSTEP_VERSION=\\"%s\\"' % VERSION],
    visibility = [
        "//:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":check",
        ":reference",
        ":run",
        ":simulate",
        ":subcommand",
        ":test",
        ":tron",
        "//tester/adapter/net",
        "@sys//:cli11",
    ],
)
