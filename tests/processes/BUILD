load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "processes",
    srcs = glob(["*.c"]),
)
