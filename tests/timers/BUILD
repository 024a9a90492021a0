load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "timers",
    srcs = glob(["*.c"]),
)
