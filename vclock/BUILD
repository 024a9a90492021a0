load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "instant",
    hdrs = ["instant.h"],
)

cc_library(
    name = "duration_text",
    srcs = ["duration_text.cc"],
    hdrs = ["duration_text.h"],
    deps = [
        ":instant",
        "@sys//:absl",
    ],
)

cc_library(
    name = "participant",
    hdrs = ["participant.h"],
    deps = [":instant"],
)

cc_library(
    name = "world",
    hdrs = ["world.h"],
    deps = [
        ":participant",
        "@sys//:absl",
    ],
)

unit_test(
    name = "duration_text_test",
    deps = [":duration_text"],
)
