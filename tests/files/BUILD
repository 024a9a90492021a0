load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "files",
    srcs = glob(["*.c"]),
)
