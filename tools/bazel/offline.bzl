"""Stand-ins for the repositories that Bazel would download, so that a build needs no network."""

def offline_repositories():
    for name in ["remote_coverage_tools", "rules_cc", "rules_java", "rules_shell"]:
        native.local_repository(name = name, path = "tools/bazel/stubs/" + name)
