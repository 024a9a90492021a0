load("//tests/support:cases.bzl", "cases_program")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cases_program(
    name = "graphs",
    srcs = [
        "graphs.c",
        "mail.c",
        "mail.h",
    ],
)

end_to_end_test(
    name = "stress",
    srcs = ["stress_test.cc"],
    data = [":graphs"],
)
