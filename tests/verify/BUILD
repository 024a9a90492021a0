load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "verify",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = ["//:docs"],
    joined = True,
    deps = [
        "//tester/models/statechart/simulator",
        "//tester/models/statechart/testing",
        "//tester/models/statechart/testing:exploration",
        "//tester/models/statechart/verify",
        "//tester/report",
        "//tests/support:manual",
        "@sys//:json",
    ],
)
