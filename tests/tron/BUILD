load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cc_binary(
    name = "libecho.so",
    srcs = ["echo_adapter.cc"],
    linkshared = True,
    deps = ["//tester/tron:headers"],
)

cc_binary(
    name = "libkettle.so",
    srcs = ["kettle_adapter.cc"],
    linkshared = True,
    deps = ["//tester/tron:headers"],
)

cc_binary(
    name = "echo_program",
    srcs = [
        "echo_adapter.cc",
        "//tester/tron:liblockstep-tron.so",
    ],
    linkopts = ["-pthread"],
    local_defines = ["ECHO_PROGRAM"],
    deps = ["//tester/tron:headers"],
)

end_to_end_test(
    name = "tron_test",
    srcs = [
        "burst_test.cc",
        "command_test.cc",
        "socket_test.cc",
        "tron_test.h",
    ],
    data = glob(["*.java"]) + [
        "lamp.xta",
        ":echo_program",
        ":libecho.so",
        ":libkettle.so",
        "//tools/install:archive",
    ],
    joined = True,
    deps = [
        "//tests/support:manual",
        "//vclock/base",
        "@sys//:absl",
    ],
)
