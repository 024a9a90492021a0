load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_library(
    name = "queue_probe",
    srcs = [
        "queue_probe.cc",
        "socket_table.cc",
    ],
    hdrs = [
        "queue_probe.h",
        "socket_table.h",
    ],
    joined = True,
    deps = [
        "//tester/online:types",
        "//vclock/base",
        "@sys//:absl",
    ],
)

cc_folder(
    apart = ["process.cc"],
    exclude = [
        "queue_probe.*",
        "socket_table.*",
    ],
    joined = True,
    deps = [
        ":queue_probe",
        "//tester/adapter",
        "//tester/adapter/codec",
        "//vclock/world",
        "@sys//:absl",
        "@sys//:re2",
    ],
)

unit_test(
    name = "socket_table_test",
    srcs = ["socket_table_test.cc"],
    deps = [":queue_probe"],
)
