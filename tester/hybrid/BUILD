load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/run:__subpackages__",
    "//tester/spaceex:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "automaton",
    srcs = [
        "linear.cc",
        "rational.cc",
    ],
    hdrs = [
        "automaton.h",
        "linear.h",
        "rational.h",
    ],
    joined = True,
    deps = [
        "//tester/model",
        "@sys//:absl",
    ],
)

cc_library(
    name = "region",
    srcs = [
        "polyhedron.cc",
        "region.cc",
        "simplex.cc",
        "simplex.h",
    ],
    hdrs = [
        "polyhedron.h",
        "region.h",
    ],
    joined = True,
    visibility = ["//tester/online:__pkg__"],
    deps = [
        ":automaton",
        "//tester/zone",
    ],
)

cc_library(
    name = "hybrid",
    srcs = [
        "dynamics.cc",
        "dynamics.h",
        "explorer.cc",
        "explorer.h",
        "monitor.cc",
        "punctual.cc",
        "punctual.h",
        "readings.cc",
        "readings.h",
        "stamps.h",
        "system.cc",
        "whereabouts.cc",
        "whereabouts.h",
        "widening.cc",
        "widening.h",
    ],
    hdrs = [
        "monitor.h",
        "system.h",
    ],
    joined = True,
    deps = [
        ":region",
        "//tester/online",
        "@sys//:absl",
    ],
)

unit_test(
    name = "hybrid_test",
    srcs = glob([
        "*_test.cc",
        "testing/*",
    ]),
    joined = True,
    deps = [
        ":hybrid",
        ":region",
        "//tester/online:testing",
        "//tester/spaceex",
    ],
)
