load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_folder(
    deps = [
        "//tester/models/timed/model",
        "//tester/models/timed/semantics",
        "//tester/models/timed/zone",
        "@sys//:absl",
    ],
)

cc_library(
    name = "testing",
    testonly = True,
    srcs = glob(["testing/*.cc"]),
    hdrs = glob(["testing/*.h"]),
    deps = ["@sys//:absl"],
)

unit_test(
    name = "search_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":search",
        ":testing",
        "//tester/models/timed/uppaal",
        "//tester/models/timed/zone:property",
    ],
)
