load(":archive.bzl", "install_archive")

# What `./dev install` unpacks.
install_archive(
    name = "archive",
    folders = {
        "//:docs": "share/doc/lockstep",
        "//tools/lockstep": "bin",
    },
    visibility = ["//tests:__subpackages__"],
)
