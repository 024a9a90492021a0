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
        "tokens.cc",
    ],
    hdrs = [
        "diagnostics.h",
        "document.h",
        "limits.h",
        "parser.h",
        "syntax.h",
        "tokens.h",
    ],
    apart = ["tokens.cc"],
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
        "automaton.h",
        "bind_type.cc",
        "builtins.cc",
        "builtins.h",
        "compilation.cc",
        "compilation.h",
        "declarations.cc",
        "declarations.h",
        "expressions.cc",
        "expressions.h",
        "functions.cc",
        "operators.cc",
        "operators.h",
        "queries.cc",
        "queries.h",
        "reader.cc",
        "system.cc",
        "system.h",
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

cc_library(
    name = "test_code",
    srcs = ["test_code.cc"],
    hdrs = ["test_code.h"],
    deps = [
        "//tester/models/timed/model",
        "//tester/text",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
