load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:run"])

cc_library(
    name = "campaign",
    srcs = [
        "campaign.cc",
        "collisions.cc",
        "json.cc",
        "results.cc",
        "shard_lock.cc",
        "shard_lock.h",
        "summary.cc",
        "workers.cc",
        "workers.h",
    ],
    hdrs = [
        "campaign.h",
        "collisions.h",
        "results.h",
        "summary.h",
    ],
    joined = True,
    deps = [
        "//tester/online:types",
        "//tester/report",
        "//tester/report/junit",
        "//tester/run/statistics",
        "//vclock/base",
        "//vclock/world",
        "@sys//:absl",
        "@sys//:json",
    ],
)

cc_library(
    name = "trial",
    srcs = ["trial.cc"],
    hdrs = ["trial.h"],
    deps = [
        ":campaign",
        "//tester/run",
    ],
)

unit_test(
    name = "campaign_test",
    deps = [":campaign"],
)
