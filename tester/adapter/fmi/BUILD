load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_library(
    name = "protocol",
    srcs = ["protocol.cc"],
    hdrs = [
        "precision.h",
        "protocol.h",
    ],
    deps = [
        "//tester/spec",
        "@sys//:absl",
    ],
)

cc_folder(
    exclude = [
        "precision.h",
        "protocol.*",
    ],
    joined = True,
    deps = [
        ":protocol",
        "//tester/adapter/process",
        "@sys//:absl",
    ],
)
