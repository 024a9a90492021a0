load("@rules_cc//cc:defs.bzl", "cc_library")
load(":shim.bzl", "hooks", "shim")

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

# A ROW declares its own handler, and the linker does not compare return types.
genrule(
    name = "handlers_checked",
    srcs = glob(["calls/*.cc"]),
    outs = ["handlers_checked.txt"],
    cmd = r"""sed -n 's/^ *ROW([a-z0-9_]*, \([A-Za-z0-9]*\)).*/\1/p' $(location calls/table.cc) >$@
        for name in $$(sort -u $@); do
          grep -q "^long $$name(Call& " $(SRCS) ||
            { echo "error: interpose/calls defines no 'long $$name(Call& call)'" >&2; exit 1; }
        done""",
)

shim(name = "liblockstep-shim.so")

hooks(name = "liblockstep-libc.so")

# Takes its place under --races.
hooks(
    name = "liblockstep-races.so",
    srcs = ["switch_hooks.cc"],
    local_defines = ["LOCKSTEP_SWITCH_POINTS"],
)

cc_library(
    name = "lockstep_header",
    hdrs = ["lockstep.h"],
    strip_include_prefix = "/interpose",
)
