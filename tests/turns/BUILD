load("//tests/support:cases.bzl", "cases_test")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_test(
    name = "turns",
    srcs = glob(["*.c"]) + ["common.h"],
)

end_to_end_test(
    name = "notices_test",
    deps = ["//tests/support:own_network"],
)
