load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "library_test",
    data = [
        "//tester/library:example",
        "//tools/install:archive",
    ],
    deps = [
        "//tester/library",
        "//tests/support:manual",
    ],
)
