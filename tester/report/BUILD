load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/campaign:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/tron:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "report",
    srcs = [
        "json.cc",
        "log.cc",
        "log_reader.cc",
        "text.cc",
    ],
    hdrs = [
        "log.h",
        "log_reader.h",
        "report.h",
    ],
    joined = True,
    deps = [
        "//tester/online:types",
        "//tester/statistics:tally",
        "//vclock:duration_text",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "report_test",
    deps = [":report"],
)
