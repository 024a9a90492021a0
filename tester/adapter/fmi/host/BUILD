load("//tools/bazel:cc.bzl", "cc_binary")

package(default_visibility = ["//tools/bazel/layers:adapter"])

cc_binary(
    name = "lockstep-fmu",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    joined = True,
    # An FMU may bring a newer C++ runtime than the system's, which must not be loaded before it.
    linkopts = [
        "-Wl,--whole-archive,-l:libstdc++.a,--no-whole-archive,--as-needed",
        "-Wl,--exclude-libs,ALL",
        "-static-libgcc",
    ],
    deps = [
        "//tester/adapter/fmi:protocol",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:zip",
    ],
)
