load("//demos:wrong_model.bzl", "wrong_model")

wrong_model(
    name = "one-period",
    constant = "GRACE",
    model = "mqtt.xml",
    value = "10",
)

wrong_model(
    name = "two-periods",
    constant = "GRACE",
    model = "mqtt.xml",
    value = "20",
)

wrong_model(
    name = "punctual",
    constant = "LAG",
    model = "mqtt.xml",
    value = "3 * SECOND",
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [
        ":one-period",
        ":two-periods",
        ":punctual",
    ],
    visibility = ["//demos:__pkg__"],
)
