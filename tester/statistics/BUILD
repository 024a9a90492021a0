load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//tester/campaign:__subpackages__",
    "//tester/profile:__subpackages__",
    "//tester/report:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "tally",
    hdrs = ["tally.h"],
)
