load("//tests/support:cases.bzl", "cases_program")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_program(
    name = "crowd",
    srcs = ["crowd.c"],
)

end_to_end_test(
    name = "scale",
    srcs = ["scale_test.cc"],
    data = [":crowd"],
    deps = ["//tests/support:own_network"],
)
