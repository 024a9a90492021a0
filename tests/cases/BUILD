load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "cases_test",
    data = ["//tools/install:archive"],
    deps = [
        "//tests/support:confined",
        "@sys//:absl",
    ],
)
