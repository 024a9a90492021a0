load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "clocks",
    srcs = glob(["*.c"]),
)
