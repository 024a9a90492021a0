load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "campaign_test",
    deps = [
        "//tests/support:confined",
        "@sys//:json",
        "@sys//:pugixml",
    ],
)
