load("@rules_cc//cc:defs.bzl", "cc_library")

STYLES = [
    "page.css",
    "figures.css",
]

# Each may use those before it.
SCRIPTS = [
    "dom.js",
    "time.js",
    "lanes.js",
    "plots.js",
    "timeline.js",
    "layout.js",
    "automata.js",
    "campaign.js",
    "statistics.js",
    "run.js",
    "main.js",
]

genrule(
    name = "template",
    srcs = ["page.html"] + STYLES + SCRIPTS,
    outs = ["template.inc"],
    cmd = "$(location embed.sh) $(SRCS) >$@",
    tools = ["embed.sh"],
)

cc_library(
    name = "page",
    srcs = [
        "page.cc",
        "template.inc",
    ],
    hdrs = ["page.h"],
    visibility = [
        "//tester/campaign:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//tester/model",
        "//tester/online:types",
        "//tester/report",
        "@sys//:absl",
        "@sys//:json",
    ],
)
