load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/campaign:__subpackages__",
    "//tester/fmi:__subpackages__",
    "//tester/hybrid:__subpackages__",
    "//tester/net:__subpackages__",
    "//tester/profile:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/spec:__subpackages__",
    "//tester/statistics:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tester/statechart/timed:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

# What adapters, specs and reports need, without the model.
cc_library(
    name = "types",
    srcs = [
        "action.cc",
        "result.cc",
        "settings.cc",
    ],
    hdrs = [
        "action.h",
        "adapter.h",
        "result.h",
        "settings.h",
        "stalls.h",
        "time_unit.h",
    ],
    deps = [
        "//vclock:instant",
        "@sys//:absl",
    ],
)

cc_library(
    name = "online",
    srcs = [
        "blame.cc",
        "clock_signals.cc",
        "explain.cc",
        "guide.cc",
        "interface.cc",
        "monitor.cc",
        "offers.cc",
        "partition.cc",
        "router.cc",
        "script.cc",
        "signal_flow.cc",
        "state_set.cc",
        "stepper.cc",
        "stopwatches.cc",
        "strategy.cc",
        "tester.cc",
        "uncertainty.cc",
        "untangle.cc",
        "window.cc",
    ],
    hdrs = [
        "blame.h",
        "clock_signals.h",
        "crossings.h",
        "explain.h",
        "guide.h",
        "interface.h",
        "monitor.h",
        "offers.h",
        "partition.h",
        "planner.h",
        "random.h",
        "router.h",
        "script.h",
        "semantics_options.h",
        "signal_flow.h",
        "stamps.h",
        "state_set.h",
        "stepper.h",
        "stopwatches.h",
        "strategy.h",
        "tester.h",
        "tracker.h",
        "uncertainty.h",
        "untangle.h",
        "window.h",
    ],
    deps = [
        ":types",
        "//tester/hybrid:region",
        "//tester/model",
        "//tester/semantics",
        "//tester/zone",
        "//vclock:duration_text",
        "@sys//:absl",
    ],
)

# Apart from the tests, so that the judge is optimised.
cc_library(
    name = "testing",
    testonly = True,
    srcs = glob(["testing/*.cc"]),
    hdrs = glob(["testing/*.h"]),
    deps = [
        ":online",
        "//tester/uppaal",
    ],
)

unit_test(
    name = "online_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":testing"],
)
