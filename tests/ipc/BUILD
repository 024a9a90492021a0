load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "ipc",
    srcs = glob(["*.c"]),
)
