load("//tools/bazel:cc.bzl", "cc_library")

package(default_visibility = ["//tools/bazel/layers:report"])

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
    deps = [
        "//tester/models/timed/model",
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
    deps = [
        "//tester/models/statechart:design",
        "//tester/models/statechart/core",
        "//tester/models/statechart/verify:result",
        "//vclock/base",
        "@sys//:absl",
        "@sys//:json",
    ],
)
