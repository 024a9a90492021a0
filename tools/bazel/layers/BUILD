# Who may depend on whom. Each package names its layer's group as its default visibility, and a
# group holds the layer itself and all that may use it. docs/architecture.md has the reasons.

# The layer: its packages, and the layers that may use it. Whatever may use those may use it too.
LAYERS = {
    "page": (["//vclock/page/..."], ["interpose", "base"]),
    "interpose": (["//interpose/..."], ["world"]),
    "base": (["//vclock/base/..."], ["daemon", "text"]),
    "daemon": (["//vclock/daemon/..."], ["world"]),
    "world": (["//vclock/world/..."], ["net"]),
    "net": (["//vclock/net/..."], ["spec"]),
    "text": (["//tester/text/..."], ["models"]),
    "models": (["//tester/models/..."], ["generate", "online"]),
    "generate": (["//tester/generate/..."], ["run"]),
    "online": (["//tester/online/..."], ["spec"]),
    "spec": (["//tester/spec/..."], ["adapter"]),
    "adapter": (["//tester/adapter/..."], ["run"]),
    "run": (["//tester/run/..."], ["report"]),
    "report": (["//tester/report/..."], ["front_ends"]),
    "front_ends": (["//tester/library/...", "//tester/tron/..."], ["tools"]),
    "tools": (["//", "//tests/...", "//tools/..."], []),
}

[package_group(
    name = name,
    includes = [":" + user for user in users],
    packages = packages,
) for name, (packages, users) in LAYERS.items()]
