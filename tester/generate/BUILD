load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:generate"])

cc_folder(
    joined = True,
    deps = [
        "//tester/models/timed/model",
        "//tester/models/timed/search",
        "//tester/models/timed/semantics",
        "//tester/models/timed/zone",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "generate_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":generate",
        "//tester/models/timed/uppaal",
    ],
)
