load("@rules_cc//cc:defs.bzl", "cc_library")
load(":cc.bzl", "UNOPTIMISED")
load(":precompiled.bzl", "precompiled_header")

exports_files([
    "lockstep_test.bzl",
    "merge.sh",
])

# What many sources include. Each still includes what it uses, since clang-tidy reads it without.
COMMON = [
    "algorithm",
    "array",
    "chrono",
    "cmath",
    "cstdint",
    "deque",
    "filesystem",
    "fstream",
    "functional",
    "limits",
    "map",
    "memory",
    "numeric",
    "optional",
    "set",
    "span",
    "sstream",
    "string",
    "string_view",
    "tuple",
    "utility",
    "variant",
    "vector",
    "absl/container/flat_hash_map.h",
    "absl/container/flat_hash_set.h",
    "absl/functional/function_ref.h",
    "absl/status/statusor.h",
    "absl/strings/ascii.h",
    "absl/strings/match.h",
    "absl/strings/numbers.h",
    "absl/strings/str_cat.h",
    "absl/strings/str_format.h",
    "absl/strings/str_join.h",
    "absl/strings/str_replace.h",
    "absl/strings/str_split.h",
    "absl/strings/strip.h",
    "absl/time/time.h",
]

precompiled_header(
    name = "common",
    headers = COMMON,
)

precompiled_header(
    name = "common_with_gtest",
    copts = UNOPTIMISED,
    headers = COMMON + ["gmock/gmock.h"],
)

[cc_library(
    name = name + "_library",
    textual_hdrs = [name],
    visibility = ["//visibility:public"],
) for name in [
    "common",
    "common_with_gtest",
]]
