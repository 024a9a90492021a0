load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:online"])

# What adapters, specs and reports need, without the model.
cc_library(
    name = "types",
    srcs = [
        "action.cc",
        "result.cc",
        "settings.cc",
        "window.cc",
    ],
    hdrs = [
        "action.h",
        "adapter.h",
        "result.h",
        "settings.h",
        "stalls.h",
        "window.h",
    ],
    deps = [
        "//tester/models:verdict",
        "//vclock/base",
        "@sys//:absl",
    ],
)

cc_folder(
    exclude = [
        "action.*",
        "adapter.h",
        "result.*",
        "settings.*",
        "stalls.h",
        "window.*",
    ],
    joined = True,
    deps = [
        ":types",
        "//tester/models/timed/model",
        "//tester/models/timed/semantics",
        "//tester/models/timed/zone",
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
        "//tester/models/timed/uppaal",
        "//tester/online/inputs",
        "//tester/online/zones",
    ],
)

unit_test(
    name = "online_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":testing"],
)
