load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//tester/campaign:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "run",
    srcs = ["run.cc"],
    hdrs = ["run.h"],
    deps = [
        "//tester/adapter:process",
        "//tester/model",
        "//tester/online",
        "//tester/report",
        "//tester/spec",
        "//tester/uppaal",
        "//vclock:world",
        "@sys//:absl",
    ],
)
