load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

# Its dynamic loader is whatever a test puts in the working folder.
cc_binary(
    name = "guest",
    testonly = True,
    srcs = ["guest.c"],
    linkopts = ["-Wl,--dynamic-linker=./ld-linux-test.so"],
)

cc_binary(
    name = "libearly.so",
    testonly = True,
    srcs = ["early.c"],
    linkshared = True,
)

cc_binary(
    name = "with_library/guest",
    testonly = True,
    srcs = [
        "guest.c",
        ":libearly.so",
    ],
    local_defines = ["WITH_LIBRARY"],
)

end_to_end_test(
    name = "loaders",
    srcs = ["loaders_test.cc"],
    data = [
        ":guest",
        ":with_library/guest",
        ":libearly.so",
    ],
)
