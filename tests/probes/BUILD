load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "probes",
    timeout = "long",
    srcs = ["probes_test.cc"],
    tags = ["external"],  # Bazel cannot see the probes change, so it must not cache the result.
    deps = ["//tests/support:confined"],
)
