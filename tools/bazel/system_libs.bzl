"""The system's libraries as targets, such as @sys//:absl.

Whatever the product uses is linked statically: loading Abseil's forty shared objects would take
longer than all the rest of `lockstep run`'s start.
"""

_PKG_CONFIG_MODULES = {
    "absl": [
        "absl_btree",
        "absl_flat_hash_map",
        "absl_flat_hash_set",
        "absl_statusor",
        "absl_str_format",
        "absl_strings",
        "absl_time",
    ],
    "cli11": ["CLI11"],
    "gtest": ["gmock"],
    "gtest_main": ["gmock_main"],
    "json": ["nlohmann_json"],
    "pugixml": ["pugixml"],
    "re2": ["re2"],
}

_OTHER_LINK_FLAGS = {
    "benchmark": ["-lbenchmark", "-pthread"],
    "boost_math": [],  # Header-only.
    "rapidcheck": ["-lrapidcheck"],
    "toml": [],  # Used header-only, since Debian has no static build of it.
    "zip": ["-lzip"],  # Shared, and brings libcrypto with it. Keep it out of `lockstep` itself.
}

_PART_OF_THE_TOOLCHAIN = ["-latomic", "-lpthread", "-lrt"]

def _static_link_flags(context, modules):
    answer = context.execute(["pkg-config", "--static", "--libs"] + modules)
    if answer.return_code:
        fail("A library is missing; `./dev setup` installs or lists it.\n" + answer.stderr)
    archives = [
        "-l:lib%s.a" % flag[2:]
        for flag in answer.stdout.strip().split(" ")
        if flag.startswith("-l") and flag not in _PART_OF_THE_TOOLCHAIN
    ]
    return archives + ["-pthread"]

def _system_libs(context):
    flags = dict(_OTHER_LINK_FLAGS)
    for name, modules in _PKG_CONFIG_MODULES.items():
        flags[name] = _static_link_flags(context, modules)

    # Debian's archives of Abseil cannot go into a shared library. Listed first, these leave them
    # unused. Their names hold Abseil's version, so they clash with no other.
    flags["shared_absl"] = [flag.replace(".a", ".so") for flag in flags["absl"]]
    context.file("BUILD", "\n".join([
        'load("@rules_cc//cc:defs.bzl", "cc_library")',
        'package(default_visibility = ["//visibility:public"])',
    ] + ["cc_library(name = %r, linkopts = %r)" % entry for entry in flags.items()]))

system_libs = repository_rule(_system_libs, environ = ["PKG_CONFIG_PATH"], local = True)
