load("//tools/bazel:cc.bzl", "cc_folder", "cc_library")
load("//tools/bazel:unit_test.bzl", "unit_test")

package(default_visibility = ["//tools/bazel/layers:report"])

# The parts of each page. A script may use those before it.
PAGES = {
    "template": [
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
    ],
    "verification_template": [
        "verification.css",
        "layers.js",
        "nesting.js",
        "statecharts.js",
        "sequence.js",
        "verification.js",
    ],
}

[genrule(
    name = name,
    srcs = ["page/" + part for part in ["page.html", "page.css", "figures.css", "dom.js"] + parts],
    outs = ["page/%s.inc" % name],
    cmd = "$(location page/embed.sh) $(SRCS) >$@",
    tools = ["page/embed.sh"],
) for name, parts in PAGES.items()]

# The text and JSON of one run, which is all that the C++ library links.
RUN = [
    "format.*",
    "run.*",
    "statistics.*",
]

cc_library(
    name = "run",
    srcs = glob(RUN, ["*.h"]),
    hdrs = glob(RUN, ["*.cc"]),
    joined = True,
    deps = [
        "//tester/run",
        "@sys//:absl",
        "@sys//:json",
    ],
)

cc_folder(
    srcs = glob(["page/*.cc"]) + ["page/%s.inc" % name for name in PAGES],
    hdrs = glob(["page/*.h"]),
    exclude = RUN,
    joined = True,
    deps = [
        ":run",
        "//tester/models/statechart/simulator:session",
        "//tester/models/statechart/verify",
        "//tester/run/campaign",
        "//tester/run/check",
        "//tester/run/demo",
        "//tester/run/suite:making",
        "@sys//:pugixml",
        "@sys//:re2",
    ],
)

unit_test(
    name = "report_test",
    srcs = glob(["*_test.cc"]),
    joined = True,
    deps = [
        ":report",
        "//tester/models/statechart/testing",
    ],
)
