load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "signals",
    srcs = glob(["*.c"]),
)
