load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "firmware",
    srcs = glob(["*.c"]),
)
