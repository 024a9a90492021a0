load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:models"])

# Its tests are in //tester/online/hybrid, beside those of what it reads.
cc_folder(
    joined = True,
    deps = [
        "//tester/models/hybrid",
        "//tester/models/timed/model",
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
