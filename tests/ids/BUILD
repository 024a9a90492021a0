load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:cases.bzl", "cases_program", "cases_test", "cases_variant")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_test(
    name = "ports",
    srcs = [
        "ports.c",
        "ports.h",
    ],
    deps = ["//tests/support:own_network"],
)

cases_program(
    name = "teller",
    srcs = [
        "ports.h",
        "teller.c",
    ],
)

cases_variant(
    name = "teller_static",
    srcs = [
        "ports.h",
        "teller.c",
    ],
    flags = "-static -DSTATIC_BUILD",
)

cc_binary(
    name = "device",
    srcs = ["device.cc"],
)

end_to_end_test(
    name = "ids",
    srcs = glob(["*_test.cc"]),
    data = [
        ":device",
        ":teller",
        ":teller_static",
    ],
    joined = True,
    deps = [
        "//tests/support:confined",
        "//tests/support:own_network",
        "//tests/tester:project",
    ],
)
