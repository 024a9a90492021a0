load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cc_binary(
    name = "watchdog",
    srcs = ["watchdog.c"],
    local_defines = ["_GNU_SOURCE"],
    visibility = ["//tools/bench:__pkg__"],
)

end_to_end_test(
    name = "tester_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = glob(["released/*"]) + [
        ":watchdog",
        "//:docs",
        "//tools/install:archive",
    ],
    deps = [
        "//tests/support:manual",
        "@sys//:absl",
    ],
)
