load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:world"])

cc_folder(
    data = [
        "//interpose:liblockstep-libc.so",
        "//interpose:liblockstep-shim.so",
    ],
    joined = True,
    deps = [
        "//vclock/base",
        "//vclock/daemon",
        "//vclock/world/inspect",
        "@sys//:absl",
    ],
)

unit_test(
    name = "world_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":world"],
)
