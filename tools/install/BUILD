load("//tools/bazel:version.bzl", "VERSION")
load(":archive.bzl", "install_archive")

genrule(
    name = "pkg_config",
    srcs = ["lockstep.pc.in"],
    outs = ["lockstep.pc"],
    cmd = "sed 's/@VERSION@/%s/' $< >$@" % VERSION,
)

# The program is a source and not a tool, for which Bazel would compile all of it a second time.
genrule(
    name = "man_page",
    srcs = [
        "lockstep.1.in",
        "//tools/lockstep",
    ],
    outs = ["lockstep.1"],
    cmd = "$(location man_page.sh) $(location //tools/lockstep) <$(location lockstep.1.in) >$@",
    tools = ["man_page.sh"],
)

# What `./dev install` unpacks, and `./dev package` makes its packages from.
install_archive(
    name = "archive",
    folders = {
        "completions/lockstep": "share/bash-completion",
        "site-functions/_lockstep": "share/zsh",
        ":man_page": "share/man/man1",
        ":lockstep.pc": "lib/pkgconfig",
        "//:docs": "share/doc/lockstep",
        "//demos:installed": "share/lockstep/demos",
        "//interpose:liblockstep-libc.so": "lib/lockstep",
        "//interpose:liblockstep-races.so": "lib/lockstep",
        "//interpose:liblockstep-shim.so": "lib/lockstep",
        "//interpose:lockstep.h": "include",
        "//tester/adapter/fmi/host:lockstep-fmu": "lib/lockstep",
        "//tester/library:example": "share/lockstep",
        "//tester/library:liblockstep.a": "lib",
        "//tester/library:lockstep/tester.h": "include",
        "//tester/tron:installed_headers": ".",
        "//tester/tron:liblockstep-tron.so": "lib/lockstep",
        "//tools/bazel:lockstep_test.bzl": "share/lockstep/bazel",
        "//tools/lockstep": "bin",
    },
    visibility = ["//tests:__subpackages__"],
)
