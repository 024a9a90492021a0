"""How the hooks and the shim are built, the shim also for the test that instruments it."""

load("@rules_cc//cc:defs.bzl", "cc_binary")

# For code that goes into programs that have their own sanitizer and C++ runtimes, or none.
NO_RUNTIME = [
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-sanitize=all",
    "-fno-threadsafe-statics",
    "-fvisibility=hidden",
]

FREESTANDING = NO_RUNTIME + [
    "-U_FORTIFY_SOURCE",
    "-fasynchronous-unwind-tables",  # Cancellation unwinds through the shim.
    "-fno-omit-frame-pointer",  # FindEntryFrame follows them.
    "-fno-stack-protector",
] + select({
    # The flags below, as Clang spells them. It builds the shim for the sanitized unit tests.
    "//interpose:clang": [
        "-fno-builtin",
        "-mno-mmx",
        "-mno-sse",
    ],
    "//conditions:default": [
        "-fno-tree-loop-distribute-patterns",  # Or memset would call itself.
        "-mgeneral-regs-only",  # A system call keeps the vector registers.
    ],
})

def shim(name, copts = [], deps = [], **attributes):
    cc_binary(
        name = name,
        srcs = ["//interpose:headers", "//interpose:sources"],
        additional_linker_inputs = ["//interpose:handlers_checked", "//interpose:shim.lds"],
        copts = FREESTANDING + copts,
        linkopts = [
            "-nostdlib",
            "-Wl,--as-needed,--entry=lockstep_start",
            "-Wl,--version-script=$(location //interpose:shim.lds)",
            "-Wl,-z,defs,-z,initfirst,-z,noexecstack,-z,norelro",
        ],
        linkshared = True,
        deps = deps + ["//vclock/page"],
        **attributes
    )

def hooks(name, srcs = [], **attributes):
    cc_binary(
        name = name,
        srcs = ["hooks.h", "libc_hooks.cc"] + srcs,
        copts = NO_RUNTIME,
        linkopts = [
            "-nodefaultlibs",
            "-Wl,--as-needed,-z,defs",
            "-lc",
        ],
        linkshared = True,
        deps = ["//vclock/page"],
        **attributes
    )
