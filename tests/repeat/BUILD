load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

BUILDS = {
    "threads_dynamic": "$(CC)",
    "threads_musl": "musl-gcc",
    "threads_static": "$(CC) -static",
}

[genrule(
    name = name + "_rule",
    testonly = True,
    srcs = ["threads.c"],
    outs = [name],
    cmd = compiler + " -D_GNU_SOURCE -O1 -pthread $< -o $@",
    toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
) for name, compiler in BUILDS.items()]

end_to_end_test(
    name = "repeat",
    srcs = ["repeat_test.cc"],
    data = BUILDS.keys() + glob(["programs/*"]),
    deps = ["//tests/support:own_network"],
)
