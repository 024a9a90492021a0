load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "page_test",
    srcs = [
        "page_test.cc",
        "verification_pages.cc",
        "verification_pages.h",
    ],
    data = ["checks.js"],
    joined = True,
    deps = [
        "//tester/report",
        "//tester/models/statechart/core",
        "//tester/models/statechart/testing",
        "//tester/models/timed/uppaal",
        "@sys//:absl",
    ],
)
