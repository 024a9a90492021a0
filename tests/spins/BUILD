load("//tests/support:cases.bzl", "cases_test")

cases_test(
    name = "spins",
    srcs = glob(["*.c"]),
)
