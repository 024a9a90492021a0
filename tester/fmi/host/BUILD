load("//tools/bazel:cc.bzl", "cc_binary")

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
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//tester/fmi:protocol",
        "//tester/model",
        "//tester/xml",
        "//vclock:duration_text",
        "@sys//:absl",
        "@sys//:zip",
    ],
)
