load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "file_kind",
    srcs = ["file_kind.cc"],
    hdrs = ["file_kind.h"],
    deps = [
        "//tester/xml",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)

cc_library(
    name = "input",
    srcs = [
        "assembly.cc",
        "assembly.h",
        "read_design.cc",
        "system_file.cc",
        "system_file.h",
    ],
    hdrs = ["read_design.h"],
    joined = True,
    deps = [
        ":file_kind",
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/statechart/scxml",
        "//tester/statechart/xmi",
        "//tester/toml",
        "//tester/xml",
        "//vclock:duration_text",
        "@sys//:absl",
    ],
)

unit_test(
    name = "input_test",
    srcs = [
        "dialects_test.cc",
        "samples_test.cc",
        "system_test.cc",
        "test_files.h",
        "xmi_test.cc",
    ],
    joined = True,
    deps = [
        ":input",
        "//tester/statechart/testing",
        "//tester/xml",
        "@sys//:absl",
    ],
)
