load("//tests/support:end_to_end_test.bzl", "end_to_end_test")

# clone_test.sh is run by `./dev test`, outside Bazel.
end_to_end_test(
    name = "install",
    timeout = "long",
    srcs = [
        "install_test.cc",
        "package_test.cc",
        "reference_test.cc",
        "user.h",
    ],
    data = [
        "//tools/install:archive",
        "//tools/package",
    ],
    joined = True,
    deps = [
        "//tests/support:confined",
        "//tests/support:manual",
        "@sys//:absl",
        "@sys//:re2",
    ],
)
