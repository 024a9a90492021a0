load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "profiles_test",
    data = [
        "//:docs",
        "//demos:installed",
    ],
    deps = [
        "//tester/report:run",
        "//tester/run",
        "//tests/support:manual",
        "@sys//:json",
    ],
)
