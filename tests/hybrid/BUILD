load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "hybrid_test",
    data = ["//tools/install:archive"],
    deps = [
        "//tests/support:manual",
        "//tests/tester:project",
        "@sys//:absl",
    ],
)
