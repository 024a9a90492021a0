load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")

package(default_visibility = ["//tools/bazel/layers:adapter"])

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
        "//vclock/base",
        "@sys//:absl",
    ],
)

cc_folder(
    apart = ["process.cc"],
    exclude = [
        "receipt.*",
        "socket_table.*",
    ],
    joined = True,
    deps = [
        ":receipt",
        "//tester/adapter",
        "//tester/adapter/codec",
        "//vclock/world",
        "@sys//:absl",
        "@sys//:re2",
    ],
)
