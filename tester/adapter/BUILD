load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/campaign:__subpackages__",
    "//tester/fmi:__subpackages__",
    "//tester/net:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "lines",
    srcs = [
        "binary.cc",
        "codec.cc",
    ],
    hdrs = [
        "binary.h",
        "codec.h",
        "line_buffer.h",
        "line_codec.h",
        "scaling.h",
    ],
    deps = [
        "//tester/online:types",
        "//tester/spec",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

cc_library(
    name = "receipt",
    srcs = [
        "receipt.cc",
        "socket_table.cc",
    ],
    hdrs = [
        "receipt.h",
        "socket_table.h",
    ],
    joined = True,
    deps = [
        "//vclock:descriptor",
        "@sys//:absl",
    ],
)

cc_library(
    name = "process",
    srcs = [
        "aftermath.cc",
        "endpoint.cc",
        "filter.cc",
        "last_words.cc",
        "launch.cc",
        "link.cc",
        "process.cc",
        "startup.cc",
    ],
    hdrs = [
        "endpoint.h",
        "filter.h",
        "last_words.h",
        "launch.h",
        "link.h",
        "process.h",
        "system.h",
    ],
    apart = ["process.cc"],
    joined = True,
    deps = [
        ":lines",
        ":receipt",
        "//tester/online:types",
        "//tester/spec",
        "//vclock:descriptor",
        "//vclock:duration_text",
        "//vclock:world",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "line_codec_test",
    deps = [":lines"],
)
