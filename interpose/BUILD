load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

package(default_visibility = [
    "//:__pkg__",
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//vclock:__pkg__",
])

exports_files(["lockstep.h"])

# Both libraries go into programs that have their own sanitizer and C++ runtimes, or none.
NO_RUNTIME = [
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-sanitize=all",
    "-fno-threadsafe-statics",
    "-fvisibility=hidden",
]

config_setting(
    name = "clang",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "clang"},
)

cc_binary(
    name = "liblockstep-shim.so",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "libc_hooks.cc",
            "lockstep.h",
        ],
    ),
    additional_linker_inputs = ["shim.lds"],
    copts = NO_RUNTIME + [
        "-U_FORTIFY_SOURCE",
        "-fasynchronous-unwind-tables",  # Cancellation unwinds through the shim.
        "-fno-stack-protector",
    ] + select({
        # The flags below, as Clang spells them. It builds the shim for the sanitized unit tests.
        ":clang": [
            "-fno-builtin",
            "-mno-mmx",
            "-mno-sse",
        ],
        "//conditions:default": [
            "-fno-tree-loop-distribute-patterns",  # Or memset would call itself.
            "-mgeneral-regs-only",  # A system call keeps the vector registers.
        ],
    }),
    linkopts = [
        "-nostdlib",
        "-Wl,--as-needed,--entry=lockstep_start,--version-script=$(location shim.lds)",
        "-Wl,-z,defs,-z,initfirst,-z,noexecstack,-z,norelro",
    ],
    linkshared = True,
    deps = ["//vclock:page"],
)

cc_binary(
    name = "liblockstep-libc.so",
    srcs = ["libc_hooks.cc"],
    copts = NO_RUNTIME,
    linkopts = [
        "-nodefaultlibs",
        "-Wl,--as-needed,-z,defs",
        "-lc",
    ],
    linkshared = True,
    deps = ["//vclock:page"],
)

cc_library(
    name = "lockstep_header",
    hdrs = ["lockstep.h"],
    strip_include_prefix = "/interpose",
)
