# Every test rule depends on these two names, though only `bazel coverage` runs them.
package(default_visibility = ["//visibility:public"])

filegroup(
    name = "coverage_report_generator",
    srcs = ["unavailable.sh"],
)

alias(
    name = "lcov_merger",
    actual = ":coverage_report_generator",
)
