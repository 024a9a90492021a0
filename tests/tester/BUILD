load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cc_binary(
    name = "watchdog",
    srcs = ["watchdog.c"],
    local_defines = ["_GNU_SOURCE"],
    visibility = ["//tools/bench:__pkg__"],
)

cc_binary(
    name = "stamper",
    srcs = ["stamper.c"],
    local_defines = ["_GNU_SOURCE"],
)

cc_binary(
    name = "egg_timer",
    srcs = ["egg_timer.c"],
    linkopts = ["-pthread"],
    local_defines = ["_GNU_SOURCE"],
)

cc_library(
    name = "project",
    testonly = True,
    hdrs = ["project.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests/support"],
)

end_to_end_test(
    name = "tester_test",
    srcs = glob(["*.cc"]),
    data = glob(["released/*"]) + [
        ":egg_timer",
        ":stamper",
        ":watchdog",
        "//:docs",
        "//tools/install:archive",
    ],
    joined = True,
    deps = [
        ":project",
        "//tests/support:manual",
        "@sys//:absl",
    ],
)
