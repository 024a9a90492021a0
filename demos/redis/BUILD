load("//demos:wrong_model.bzl", "wrong_model")

wrong_model(
    name = "exact-expiry",
    constant = "ERROR",
    model = "redis.xml",
    value = "0",
)

wrong_model(
    name = "long-second",
    constant = "SECOND",
    model = "redis.xml",
    value = "1100",
)

wrong_model(
    name = "fast-tick",
    constant = "TICK",
    model = "redis.xml",
    value = "50",
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [
        ":exact-expiry",
        ":long-second",
        ":fast-tick",
    ],
    visibility = ["//demos:__pkg__"],
)
