load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "page_test",
    data = ["checks.js"],
    deps = [
        "//tester/report/page",
        "//tester/uppaal",
        "@sys//:absl",
    ],
)
