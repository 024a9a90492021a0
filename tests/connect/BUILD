load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "connect_test",
    data = ["//:docs"],
    deps = [
        "//tests/support:manual",
        "//tests/support:own_network",
        "@sys//:absl",
    ],
)
