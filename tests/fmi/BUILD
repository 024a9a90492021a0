load("//demos/cooler:fmu.bzl", "fmu_library")
load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

[
    fmu_library(
        name = "probe%d.so" % version,
        source = "probe.c",
        version = version,
    )
    for version in (2, 3)
]

end_to_end_test(
    name = "fmi_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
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
