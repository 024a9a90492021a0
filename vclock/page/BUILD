load("//tools/bazel:cc.bzl", "cc_folder")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:page"])

# The cases of a switch from a system call's number to its name, from the kernel's headers.
genrule(
    name = "syscall_names",
    outs = ["syscall_names.inc"],
    cmd = r"""echo '#include <asm/unistd.h>' | $(CC) -E -dM - |
        sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/case \2: return "\1";/p' | sort >$@""",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
)

cc_folder(hdrs = ["syscall_names.inc"])

unit_test(
    name = "page_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":page",
        "@sys//:absl",
    ],
)
