load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "sockets",
    srcs = glob(["*.c"]),
)
