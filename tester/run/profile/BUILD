load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_library(
    name = "profile",
    srcs = [
        "belief.cc",
        "forecast.cc",
        "learner.cc",
        "planner.cc",
        "profile.cc",
        "user.cc",
    ],
    hdrs = [
        "belief.h",
        "draws.h",
        "forecast.h",
        "learner.h",
        "planner.h",
        "profile.h",
        "user.h",
    ],
    copts = ["-ffp-contract=off"],  # Fused operations round otherwise, and only some CPUs have them.
    joined = True,
    deps = [
        "//tester/online/inputs",
        "//tester/run/statistics:tally",
        "//tester/spec",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "profile_test",
    data = ["//:docs"],
    deps = [
        ":profile",
        "//tester/online:testing",
        "//tester/run/statistics",
    ],
)
