load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "simulate_test",
    srcs = glob(["*.cc"]),
    joined = True,
    deps = [
        "//tests/support:manual",
        "@sys//:absl",
        "@sys//:json",
    ],
)
