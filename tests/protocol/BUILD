load("@rules_cc//cc:defs.bzl", "cc_library")
load("//interpose:shim.bzl", "FREESTANDING", "shim")
load("//tests/support:cases.bzl", "cases_program")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

cc_library(
    name = "plan",
    testonly = True,
    hdrs = ["plan.h"],
)

cc_library(
    name = "steps",
    testonly = True,
    srcs = [
        "steps.cc",
        "//interpose:headers",
    ],
    copts = FREESTANDING,
    deps = [
        ":plan",
        "//vclock/page",
    ],
)

shim(
    name = "liblockstep-shim.so",
    testonly = True,
    copts = ["-fsanitize=thread"],
    deps = [":steps"],
)

cases_program(
    name = "scenes",
    srcs = ["scenes.c"],
    deps = [
        ":plan",
        "//tests/stress:mail",
    ],
)

end_to_end_test(
    name = "protocol",
    size = "large",
    srcs = ["protocol_test.cc"],
    data = [
        ":liblockstep-shim.so",
        ":scenes",
    ],
    deps = [
        ":plan",
        "//tests/support:confined",
        "//tests/support:own_network",
    ],
)

end_to_end_test(
    name = "model_test",
    data = ["turns.pml"],
)
