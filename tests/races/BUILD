load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

PROGRAMS = {
    source[len("programs/"):].split(".")[0]: source
    for source in glob(["programs/*.c", "programs/*.cc"])
}

[cc_binary(
    name = name,
    testonly = True,
    srcs = [source, "programs/race.h"],
    linkopts = ["-pthread"],
    local_defines = ["_GNU_SOURCE"],
) for name, source in PROGRAMS.items()]

cc_binary(
    name = "stuck",
    testonly = True,
    srcs = ["stuck.cc"],
    linkopts = ["-pthread"],
)

end_to_end_test(
    name = "races",
    srcs = glob(["*_test.cc"]) + ["commands.h"],
    data = PROGRAMS.keys() + [":stuck"],
    joined = True,
)
