load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:models"])

cc_library(
    name = "syntax",
    srcs = [
        "diagnostics.cc",
        "document.cc",
        "parse_declaration.cc",
        "parse_expression.cc",
        "parse_process.cc",
        "parser.cc",
    ],
    hdrs = [
        "diagnostics.h",
        "parser.h",
        "syntax.h",
    ],
    apart = ["parser.cc"],
    joined = True,
    deps = [
        "//tester/models/timed/model",
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)

cc_library(
    name = "uppaal",
    srcs = [
        "automaton.cc",
        "bind_type.cc",
        "builtins.cc",
        "compilation.cc",
        "compilation.h",
        "declarations.cc",
        "expressions.cc",
        "functions.cc",
        "operators.cc",
        "passes.h",
        "queries.cc",
        "reader.cc",
        "system.cc",
        "types.cc",
        "types.h",
    ],
    hdrs = ["reader.h"],
    apart = ["expressions.cc", "functions.cc"],
    joined = True,
    deps = [
        ":syntax",
        "//tester/models/timed/model",
        "//tester/text",
        "//vclock/base",
        "@sys//:absl",
    ],
)

unit_test(
    name = "uppaal_test",
    srcs = [
        "language_test.cc",
        "reader_test.cc",
    ],
    joined = True,
    deps = [":uppaal"],
)
