load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:online"])

# Its tests are those of the whole loop, in //tester/online.
cc_folder(
    joined = True,
    deps = [
        "//tester/online",
        "//tester/online/zones",
        "@sys//:absl",
    ],
)
