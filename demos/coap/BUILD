load("//demos:wrong_model.bzl", "wrong_model")

wrong_model(
    name = "short-timeout",
    constant = "ACK_TIMEOUT",
    model = "coap.xml",
    value = "1500",
)

wrong_model(
    name = "tripling",
    constant = "BACK_OFF",
    model = "coap.xml",
    value = "3",
)

wrong_model(
    name = "five-repeats",
    constant = "MAX_RETRANSMIT",
    model = "coap.xml",
    value = "5",
)

filegroup(
    name = "files",
    srcs = glob(["*"], exclude = ["BUILD"]) + [
        ":short-timeout",
        ":tripling",
        ":five-repeats",
    ],
    visibility = ["//demos:__pkg__"],
)
