load("//tests/support:cases.bzl", "cases_program")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_program(
    name = "victims",
    srcs = ["victims.c"],
)

end_to_end_test(
    name = "robustness",
    srcs = ["robustness_test.cc"],
    data = [":victims"],
    deps = ["//tests/support:confined"],
)
