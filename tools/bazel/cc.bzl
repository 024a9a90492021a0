"""Bazel's C++ rules, made to spend less time on the system's headers.

Each takes three more attributes:
  optimised: False for test code, which takes longer to optimise than to run.
  joined: Compiles all sources as one unit, so that they share their template instances. That
    halves a clean build, but one edit rebuilds the target, and private names must be unique in it.
  apart: The sources of a joined target that are still compiled alone.
"""

load(
    "@rules_cc//cc:defs.bzl",
    plain_binary = "cc_binary",
    plain_library = "cc_library",
    plain_test = "cc_test",
)

UNOPTIMISED = ["-O0", "-U_FORTIFY_SOURCE"]

def _join(name, sources):
    lines = ["""'#include "%s/%s"'""" % (native.package_name(), source) for source in sources]
    native.genrule(
        name = name + "_rule",
        outs = [name + ".cc"],
        cmd = "printf '%s\\n' " + " ".join(lines) + " >$@",
    )
    plain_library(name = name, textual_hdrs = sources)
    return name

def _define(rule, name, srcs = [], copts = [], deps = [], optimised = True, **rest):
    joined = rest.pop("joined", False)
    apart = rest.pop("apart", [])
    units = [source for source in srcs if source.endswith(".cc")]

    # A precompiled header fits only the level of optimisation that it was made with.
    fits = not any([option.startswith("-O") for option in copts])
    if not optimised:
        copts = copts + UNOPTIMISED
    if fits and units and all([source.endswith((".cc", ".h", ".inc", ".s")) for source in srcs]):
        common = "common" if optimised else "common_with_gtest"
        copts = copts + ["-Winvalid-pch", "-include", "$(BINDIR)/tools/bazel/%s.h" % common]
        deps = deps + ["//tools/bazel:%s_library" % common]
    if joined:
        included = [unit for unit in units if unit not in apart]
        srcs = [source for source in srcs if source not in included] + [name + "_joined.cc"]
        deps = deps + [_join(name + "_joined", included)]

        # GCC takes an included source for a header, where a private type would be a mistake.
        copts = copts + ["-Wno-subobject-linkage"]
    rule(name = name, srcs = srcs, copts = copts, deps = deps, **rest)

def cc_binary(**attributes):
    _define(plain_binary, **attributes)

def cc_library(**attributes):
    _define(plain_library, **attributes)

def cc_test(**attributes):
    _define(plain_test, optimised = False, **attributes)

def cc_folder(exclude = [], srcs = [], hdrs = [], **attributes):
    """The folder's sources and headers, but for tests and `exclude`, as a library of its name."""
    cc_library(
        name = native.package_name().split("/")[-1],
        srcs = native.glob(["*.cc"], exclude + ["*_test.cc"]) + srcs,
        hdrs = native.glob(["*.h"], exclude) + hdrs,
        **attributes
    )
