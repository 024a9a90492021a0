load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "sleeps",
    srcs = glob(["*.c"]),
)
