load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "hybrid_test",
    srcs = [
        "hybrid_test.cc",
        "//tests/tester:project.h",
    ],
    data = ["//tools/install:archive"],
    deps = [
        "//tests/support:manual",
        "@sys//:absl",
    ],
)
