load("//tests/support:cases.bzl", "cases_variant")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_variant("debuggee", ["debuggee.c"], "-g")

end_to_end_test(
    name = "debugging",
    srcs = ["gdb_test.cc"],
    data = [":debuggee"],
)
