load("//tools/bazel:cc.bzl", "cc_folder")

package(default_visibility = ["//tools/bazel/layers:world"])

cc_folder(
    data = ["//interpose:liblockstep-races.so"],
    joined = True,
    deps = [
        "//vclock/base",
        "//vclock/daemon",
        "//vclock/world",
        "//vclock/world/inspect",
        "@sys//:absl",
    ],
)
