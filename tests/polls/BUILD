load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "polls",
    srcs = glob(["*.c"]),
)
