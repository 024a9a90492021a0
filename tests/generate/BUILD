load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cc_binary(
    name = "alarm",
    srcs = ["alarm.c"],
    data = ["alarm.toml"],
    visibility = ["//tools/bench:__pkg__"],
)

end_to_end_test(
    name = "generate_test",
    data = [
        ":alarm",
        "//:docs",
        "//demos:installed",
        "//tools/install:archive",
    ],
    deps = [
        "//tests/support:manual",
        "@sys//:json",
        "@sys//:re2",
    ],
)
