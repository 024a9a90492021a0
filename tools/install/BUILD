load(":archive.bzl", "install_archive")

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
        "//:docs": "share/doc/lockstep",
        "//demos:installed": "share/lockstep/demos",
        "//interpose:liblockstep-libc.so": "lib/lockstep",
        "//interpose:liblockstep-shim.so": "lib/lockstep",
        "//interpose:lockstep.h": "include",
        "//tools/lockstep": "bin",
    },
    visibility = ["//tests:__subpackages__"],
)
