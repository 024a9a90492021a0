"""The rules that Bazel 4 has built in, under the names that rules_shell gives them."""

def sh_test(**attributes):
    native.sh_test(**attributes)
