load("//tools/bazel:cc.bzl", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = [
    "//tester:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//vclock:__subpackages__",
])

# What the shim may include.
PAGE = [
    "mark_set.h",
    "mix.h",
    "page.h",
    "random_device.h",
    "request.h",
    "skew.h",
    "slot.h",
    "transfers.h",
]

PUBLIC = [
    "cpus.h",
    "invocation.h",
    "proc.h",
    "status.h",
    "system.h",
    "world.h",
]

cc_library(
    name = "instant",
    hdrs = ["instant.h"],
)

cc_library(
    name = "descriptor",
    hdrs = ["descriptor.h"],
)

cc_library(
    name = "duration_text",
    srcs = ["duration_text.cc"],
    hdrs = ["duration_text.h"],
    deps = [
        ":instant",
        "@sys//:absl",
    ],
)

cc_library(
    name = "participant",
    hdrs = ["participant.h"],
    deps = [":instant"],
)

cc_library(
    name = "world",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PAGE + PUBLIC + [
            "*_test.cc",
            "descriptor.h",
            "duration_text.*",
            "instant.h",
            "participant.h",
        ],
    ),
    hdrs = PUBLIC,
    data = [
        "//interpose:liblockstep-libc.so",
        "//interpose:liblockstep-shim.so",
    ],
    joined = True,
    deps = [
        ":descriptor",
        ":duration_text",
        ":page",
        ":participant",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
    ],
)

unit_test(
    name = "vclock_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [":world"],
)

cc_library(
    name = "page",
    hdrs = PAGE,
    visibility = [
        "//interpose:__pkg__",
        "//tests/protocol:__pkg__",
    ],
    deps = [":instant"],
)
