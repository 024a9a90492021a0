load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/hybrid:__subpackages__",
    "//tester/campaign:__subpackages__",
    "//tester/fmi:__subpackages__",
    "//tester/net:__subpackages__",
    "//tester/profile:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "spec",
    srcs = [
        "cosimulation_reader.cc",
        "cosimulation_reader.h",
        "notation.cc",
        "profile_reader.cc",
        "profile_reader.h",
        "spec.cc",
        "wiring.cc",
        "wiring.h",
    ],
    hdrs = [
        "connection.h",
        "cosimulation.h",
        "notation.h",
        "profile.h",
        "spec.h",
        "table_reader.h",
        "toml_file.h",
    ],
    deps = [
        "//tester/online:types",
        "//tester/statechart/input:file_kind",
        "//tester/toml",
        "//vclock:duration_text",
        "@sys//:absl",
        "@sys//:re2",
        "@sys//:toml",
    ],
)

unit_test(
    name = "spec_test",
    deps = [":spec"],
)
