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

end_to_end_test(
    name = "races",
    srcs = ["races_test.cc"],
    data = PROGRAMS.keys(),
)
