load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "net_test",
    srcs = glob(["*.cc"]),
    data = [
        "//:docs",
        "//tools/install:archive",
    ],
    joined = True,
    deps = [
        "//tests/support:manual",
        "@sys//:absl",
    ],
)
