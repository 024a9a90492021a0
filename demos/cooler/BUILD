load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load(":fmu.bzl", "fmu")

cc_binary(
    name = "cooler",
    srcs = ["cooler.cc"],
)

exports_files(
    glob(["fmu/fmi*.c"]),
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "fmu_headers",
    hdrs = glob(["fmu/*.h"]),
    visibility = ["//tests:__subpackages__"],
)

fmu(
    name = "sine",
    identifier = "sine",
    version = 3,
)

fmu(
    name = "room",
    identifier = "room",
    version = 2,
)

fmu(
    name = "monitor",
    identifier = "monitor",
    version = 3,
)

fmu(
    name = "faulty-monitor",
    identifier = "monitor",
    local_defines = ["FAULTY"],
    version = 3,
)

# The controller's model, with another ending in place of its last template, the environment.
[
    genrule(
        name = scenario + "_model",
        srcs = [
            "cooler.xml",
            scenario + ".xml.end",
        ],
        outs = [scenario + ".xml"],
        cmd = ("sed '/<name>Room</,$$d' $(location cooler.xml) | sed '$$d' |" +
               " cat - $(location %s.xml.end) >$@" % scenario),
    )
    for scenario in [
        "room",
        "sine",
    ]
]

filegroup(
    name = "files",
    srcs = glob(
        ["**"],
        exclude = [
            "BUILD",
            "*.bzl",
            "*.end",
        ],
    ) + [
        "room.xml",
        "sine.xml",
        ":cooler",
        ":faulty-monitor",
        ":monitor",
        ":room",
        ":sine",
    ],
    visibility = ["//demos:__pkg__"],
)
