"""The rules that Bazel 4 has built in, under the names that rules_java gives them."""

def java_import(**attributes):
    native.java_import(**attributes)

def java_runtime(**attributes):
    native.java_runtime(**attributes)

def java_toolchain(**attributes):
    native.java_toolchain(**attributes)
