load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/generate:__subpackages__",
    "//tester/online:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/statechart/timed:__pkg__",
    "//tester/suite:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "search",
    srcs = [
        "discrete_table.cc",
        "discrete_table.h",
        "goal.cc",
        "records.h",
        "search.cc",
        "store.h",
        "trace.cc",
        "zone_pool.h",
    ],
    hdrs = [
        "abstraction.h",
        "goal.h",
        "search.h",
        "trace.h",
    ],
    deps = [
        "//tester/model",
        "//tester/semantics",
        "//tester/zone",
        "@sys//:absl",
    ],
)

cc_library(
    name = "benchmark_models",
    hdrs = ["benchmark_models.h"],
    deps = ["@sys//:absl"],
)

cc_library(
    name = "naive_network",
    testonly = True,
    srcs = ["naive_network.cc"],
    hdrs = ["naive_network.h"],
    deps = ["@sys//:absl"],
)

unit_test(
    name = "search_test",
    srcs = [
        "random_test.cc",
        "search_test.cc",
    ],
    joined = True,
    deps = [
        ":benchmark_models",
        ":naive_network",
        ":search",
        "//tester/uppaal",
        "//tester/zone:property",
    ],
)
