load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "controller",
    srcs = ["controller.c"],
)

# The first draft: the transition into ISRBuffer3 waits for a signal of its own, spelt "NoRse".
genrule(
    name = "misspelt",
    srcs = [
        "design.toml",
        "interrupts.uml",
        "misspell.sed",
    ],
    outs = [
        "misspelt.toml",
        "misspelt.uml",
    ],
    cmd = """
        sed s/interrupts.uml/misspelt.uml/ $(location design.toml) >$(location misspelt.toml)
        sed -f $(location misspell.sed) $(location interrupts.uml) >$(location misspelt.uml)
    """,
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD", "*.sed"]) + [
        ":controller",
        ":misspelt",
    ],
    visibility = ["//demos:__pkg__"],
)
