load("//tools/bazel:cc.bzl", "cc_library")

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
        "page_data.h",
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

genrule(
    name = "verification_template",
    srcs = ["page.html"] + STYLES + [
        "verification.css",
        "dom.js",
        "layers.js",
        "nesting.js",
        "statecharts.js",
        "sequence.js",
        "verification.js",
    ],
    outs = ["verification_template.inc"],
    cmd = "$(location embed.sh) $(SRCS) >$@",
    tools = ["embed.sh"],
)

cc_library(
    name = "verification",
    srcs = [
        "chart_text.cc",
        "chart_text.h",
        "page_data.h",
        "verification.cc",
        "verification_template.inc",
    ],
    hdrs = ["verification.h"],
    joined = True,
    visibility = [
        "//tester/statechart:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//tester/statechart:design",
        "//tester/statechart/core",
        "//tester/statechart/verify:result",
        "//vclock:duration_text",
        "@sys//:absl",
        "@sys//:json",
    ],
)
