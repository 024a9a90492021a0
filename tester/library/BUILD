load("//tools/bazel:cc.bzl", "cc_library", "cc_test")
load("//tools/bazel:static_library.bzl", "static_library")

package(default_visibility = ["//tools/bazel/layers:front_ends"])

exports_files(["lockstep/tester.h"])

genrule(
    name = "shim_bytes",
    srcs = [
        "embed.sh",
        "//interpose:liblockstep-libc.so",
        "//interpose:liblockstep-shim.so",
    ],
    outs = ["shim_bytes.s"],
    cmd = """$(location embed.sh) >$@ \
        kLockstepShim $(location //interpose:liblockstep-shim.so) \
        kLockstepHooks $(location //interpose:liblockstep-libc.so)""",
)

cc_library(
    name = "parts",
    srcs = [
        "object.cc",
        "program.cc",
        "session.cc",
        "session.h",
        "shim_bytes.s",
    ],
    hdrs = ["lockstep/tester.h"],
    includes = ["."],
    joined = True,
    deps = [
        "//tester/adapter/codec",
        "//tester/adapter/object",
        "//tester/report:run",
        "//tester/run",
        "//tester/run/suite",
        "//vclock/base",
    ],
)

static_library(
    name = "liblockstep.a",
    library = ":parts",
)

cc_library(
    name = "library",
    srcs = [":liblockstep.a"],
    hdrs = ["lockstep/tester.h"],
    includes = ["."],
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "example",
    srcs = glob(["example/*"]),
)

cc_test(
    name = "light_test",
    srcs = ["example/light_test.cc"],
    data = [":example"],
    local_defines = ['LIGHT_SPEC=\\"tester/library/example/light.toml\\"'],
    deps = [
        ":library",
        "@sys//:gtest_main",
    ],
)
