load("//demos/cooler:fmu.bzl", "fmu_library")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")
load("//tools/bazel:cc.bzl", "cc_binary")

[
    fmu_library(
        name = "probe%d.so" % version,
        source = "probe.c",
        version = version,
    )
    for version in (2, 3)
]

cc_binary(
    name = "clocked.so",
    srcs = ["clocked.c"],
    copts = ["-Wno-unused-parameter"],  # The standard fixes the signatures.
    linkshared = True,
)

end_to_end_test(
    name = "fmi_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        ":clocked.so",
        ":probe2.so",
        ":probe3.so",
        "//:docs",
        "//demos:installed",
    ],
    joined = True,
    deps = [
        "//tests/support:manual",
        "//tests/tester:project",
        "@sys//:absl",
        "@sys//:zip",
    ],
)
