load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester/adapter:__subpackages__",
    "//tester/campaign:__subpackages__",
    "//tester/generate:__subpackages__",
    "//tester/online:__subpackages__",
    "//tester/report:__subpackages__",
    "//tester/run:__subpackages__",
    "//tester/search:__subpackages__",
    "//tester/semantics:__subpackages__",
    "//tester/spec:__subpackages__",
    "//tester/statechart/timed:__pkg__",
    "//tester/tron:__subpackages__",
    "//tester/suite:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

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
    visibility = ["//visibility:private"],
    deps = [
        "//tester/model",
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
        "//tester/model",
        "//tester/model:terms",
        ":syntax",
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
        "//tester/model",
        "@sys//:absl",
        "@sys//:pugixml",
    ],
)
