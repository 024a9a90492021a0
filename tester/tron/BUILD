load("//tools/bazel:cc.bzl", "cc_binary", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:front_ends"])

# All that an adapter library may take from the program that loads it.
EXPORTS = [
    "TKMode",
    "setHostClock",
    "setLogicalClock",
    "setLogicalClockService",
    "setSocketClock",
    "tron_cond_broadcast",
    "tron_cond_destroy",
    "tron_cond_get",
    "tron_cond_init",
    "tron_cond_publish",
    "tron_cond_signal",
    "tron_cond_timedwait",
    "tron_cond_wait",
    "tron_gettime",
    "tron_mutex_destroy",
    "tron_mutex_get",
    "tron_mutex_init",
    "tron_mutex_lock",
    "tron_mutex_publish",
    "tron_mutex_unlock",
    "tron_thread_activate",
    "tron_thread_create",
    "tron_thread_deactivate",
]

exports_files(
    ["exports.lds"],
)

filegroup(
    name = "installed_headers",
    srcs = glob(["include/tron/*.h"]),
)

cc_library(
    name = "headers",
    hdrs = [":installed_headers"],
    includes = ["include"],
)

cc_library(
    name = "remote_clock",
    srcs = ["remote_clock.cc"],
    hdrs = [
        "clock_protocol.h",
        "remote_clock.h",
    ],
    deps = [
        "//vclock/base",
        "@sys//:absl",
    ],
)

cc_library(
    name = "tron",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*_test.cc",
            "clock_protocol.h",
            "remote_clock.*",
            "tron.h",
        ],
    ),
    hdrs = ["tron.h"],
    apart = ["clock_client.cc"],
    joined = True,
    linkopts = ["-Wl,--export-dynamic-symbol=" + name for name in EXPORTS],
    deps = [
        ":headers",
        ":remote_clock",
        "//tester/adapter/process:queue_probe",
        "//tester/models/timed/model",
        "//tester/models/timed/uppaal",
        "//tester/online/inputs",
        "//tester/text",
        "//vclock/base",
        "//vclock/world",
        "@sys//:absl",
    ],
    alwayslink = True,
)

# For programs that embed the tester, or that join its clock from another process.
cc_binary(
    name = "liblockstep-tron.so",
    additional_linker_inputs = ["exports.lds"],
    features = ["-supports_start_end_lib"],
    linkopts = [
        "-fuse-ld=bfd",  # gold exports what another library refers to, whatever the script says.
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,-z,defs,-soname,liblockstep-tron.so,--strip-all",
    ],
    linkshared = True,
    deps = [
        # Do not sort.
        "@sys//:shared_absl",
        ":tron",
    ],
)

unit_test(
    name = "remote_clock_test",
    deps = [":remote_clock"],
)
