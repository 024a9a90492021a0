load(":archive.bzl", "install_archive")

# What `./dev install` unpacks.
install_archive(
    name = "archive",
    folders = {
        "//:docs": "share/doc/lockstep",
        "//demos:installed": "share/lockstep/demos",
        "//interpose:liblockstep-libc.so": "lib/lockstep",
        "//interpose:liblockstep-shim.so": "lib/lockstep",
        "//interpose:lockstep.h": "include",
        "//tools/lockstep": "bin",
    },
    visibility = ["//tests:__subpackages__"],
)
