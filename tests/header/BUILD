load("//tests/support:cases.bzl", "cases_test")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_test(
    name = "header",
    srcs = [
        "header.c",
        "//interpose:lockstep.h",
    ],
)

end_to_end_test(
    name = "hold_test",
    data = [":header_cases"],
)
