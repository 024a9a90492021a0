load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

end_to_end_test(
    name = "check",
    srcs = glob(["*_test.cc"]),
    data = glob(["models/*"]) + ["//:docs"],
    joined = True,
    deps = ["//tester/models/timed/search:benchmark_models"],
)
