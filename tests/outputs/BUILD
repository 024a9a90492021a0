load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "outputs_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    joined = True,
    deps = ["//tests/tester:project"],
)
