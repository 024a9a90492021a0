# base/ is the plumbing that the clock and the tester share, so that each such job is written once:
# descriptors, reading files (files.h) and writing them safely (output_file.h), scratch folders,
# child processes, Ctrl-C (ending.h), the limit on memory, seeded random numbers, and the wording
# of durations, counts and JSON. A thing belongs here if it knows nothing of worlds or models and
# two layers need it. The shim has no C library, so it uses only page/.

load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:base"])

cc_folder(
    joined = True,
    deps = [
        "//vclock/page",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "base_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":base"],
)
