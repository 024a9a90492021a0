"""C programs made of cases (see cases.h), and the tests that run them."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")

def cases_program(name, srcs, deps = [], **attributes):
    cc_binary(
        name = name,
        testonly = True,
        srcs = srcs,
        copts = ["-O1"],
        linkopts = select({
            "//tests/support:other_glibc": ["-Wl,--dynamic-linker=$(glibc)/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$(glibc)"],
            "//conditions:default": [],
        }),
        deps = deps + ["//tests/support:cases"],
        **attributes
    )

# musl has no headers of the kernel's, so it borrows the system's.
MUSL = "musl-gcc -w -include tests/support/musl.h -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu"

def cases_variant(name, srcs, flags, compiler = "$(CC)"):
    """The same program, built in a way that Bazel's own link flags would spoil, such as -static."""
    native.genrule(
        name = name + "_rule",
        testonly = True,
        srcs = srcs + ["//tests/support:cases_sources"],
        outs = [name],
        cmd = "%s -D_GNU_SOURCE -I. -pthread %s $$(printf '%%s\\n' $(SRCS) | grep '[.]c$$') -o $@" % (compiler, flags),
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )

def cases_test(name, srcs, deps = []):
    """Runs each case natively and in a world. The program itself is NAME_cases."""
    programs = [name + "_cases" + suffix for suffix in ["", "_static", "_musl", "_musl_static"]]
    cases_program(programs[0], srcs)
    cases_variant(programs[1], srcs, "-static -DSTATIC_BUILD")
    cases_variant(programs[2], srcs, "", MUSL)
    cases_variant(programs[3], srcs, "-static", MUSL)
    cc_test(
        name = name,
        args = ["$(rootpath :%s)" % program for program in programs],
        data = programs,
        tags = ["no-sandbox"],
        deps = deps + ["//tests/support:case_runner"],
    )
