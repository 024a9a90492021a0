load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    deps = [
        "//tester/models/timed/model",
        "//tester/models/timed/semantics",
        "//tester/models/timed/zone",
        "@sys//:absl",
    ],
)

cc_library(
    name = "testing",
    testonly = True,
    srcs = glob(["testing/*.cc"]),
    hdrs = ["testing/naive_network.h"],
    deps = ["@sys//:absl"],
)

cc_library(
    name = "benchmark_models",
    hdrs = ["testing/benchmark_models.h"],
    deps = ["@sys//:absl"],
)

unit_test(
    name = "search_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":benchmark_models",
        ":search",
        ":testing",
        "//tester/models/timed/uppaal",
        "//tester/models/timed/zone:property",
    ],
)
