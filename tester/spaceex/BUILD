load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester/hybrid:__subpackages__",
    "//tester/run:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# Its tests are in //tester/hybrid, beside those of what it reads.
cc_library(
    name = "spaceex",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["reader.h"],
    ),
    hdrs = ["reader.h"],
    joined = True,
    deps = [
        "//tester/hybrid:automaton",
        "//tester/model",
        "//tester/xml",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
