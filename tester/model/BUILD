load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/campaign:__subpackages__",
    "//tester/fmi:__subpackages__",
    "//tester/generate:__subpackages__",
    "//tester/hybrid:__subpackages__",
    "//tester/online:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/search:__subpackages__",
    "//tester/semantics:__subpackages__",
    "//tester/spaceex:__subpackages__",
    "//tester/spec:__subpackages__",
    "//tester/statechart:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tester/uppaal:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "model",
    srcs = [
        "machine.cc",
        "model.cc",
        "outline.cc",
        "source.cc",
    ],
    hdrs = [
        "arithmetic.h",
        "machine.h",
        "model.h",
        "outline.h",
        "program.h",
        "source.h",
    ],
    deps = [
        "@sys//:absl",
    ],
)

# For readers.
cc_library(
    name = "terms",
    srcs = [
        "emitter.cc",
        "footprint.cc",
        "term.cc",
    ],
    hdrs = [
        "emitter.h",
        "footprint.h",
        "term.h",
    ],
    deps = [
        ":model",
        "@sys//:absl",
    ],
)
