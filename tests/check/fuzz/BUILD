load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

# Part of every build, so that it keeps compiling.
cc_library(
    name = "target",
    srcs = ["reader_fuzz.cc"],
    deps = [
        "//tester/models/timed/semantics",
        "//tester/models/timed/uppaal",
        "@sys//:absl",
    ],
    alwayslink = True,
)

# Needs --config=fuzz.
cc_binary(
    name = "reader_fuzz",
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":target"],
)
