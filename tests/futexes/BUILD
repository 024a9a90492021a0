load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "futexes",
    srcs = glob(["*.c"]),
)
