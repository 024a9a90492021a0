load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load(":shim.bzl", "NO_RUNTIME", "shim")

package(default_visibility = ["//tools/bazel/layers:interpose"])

exports_files([
    "lockstep.h",
    "shim.lds",
])

config_setting(
    name = "clang",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "clang"},
)

filegroup(
    name = "sources",
    srcs = glob(["*/*.cc"]),
)

filegroup(
    name = "headers",
    srcs = glob(["*/*.h"]),
)

shim(name = "liblockstep-shim.so")

cc_binary(
    name = "liblockstep-libc.so",
    srcs = ["libc_hooks.cc"],
    copts = NO_RUNTIME,
    linkopts = [
        "-nodefaultlibs",
        "-Wl,--as-needed,-z,defs",
        "-lc",
    ],
    linkshared = True,
    deps = ["//vclock/page"],
)

cc_library(
    name = "lockstep_header",
    hdrs = ["lockstep.h"],
    strip_include_prefix = "/interpose",
)
