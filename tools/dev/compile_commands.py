"""Writes compile_commands.json, for clang-tidy and clangd, from Bazel's compile actions."""

import json
import subprocess
from pathlib import Path

QUERY = ["bazel", "aquery", "--output=jsonproto", "--noinclude_artifacts", "--noshow_progress",
         "--ui_event_filters=-info", 'mnemonic("CppCompile", //...)']

# Flags of GCC's that Clang would refuse.
GCC_ONLY = (
    "-fno-canonical-system-headers",
    "-fno-gnu-unique",
    "-fno-ipa-",
    "-fno-tree-",
    "-mgeneral-regs-only",
)

# GCC judges the warnings. Clang's differ, and it does not know all of GCC's.
CLANG_FLAGS = ["-Wno-error", "-Wno-unknown-warning-option"]


def as_written(words: list[str]) -> list[list[str]]:
    """A command for each source, without what tools/bazel/cc.bzl does to save time."""
    if "-Winvalid-pch" in words:
        start = words.index("-Winvalid-pch")
        words = words[:start] + words[start + 3:]
    at = words.index("-c") + 1
    if not words[at].endswith("_joined.cc"):
        return [words]
    sources = Path(words[at]).read_text().split('"')[1::2]
    return [words[:at] + [source] + words[at + 1:] for source in sources]


def main() -> None:
    commands = {}
    for action in json.loads(subprocess.check_output(QUERY))["actions"]:
        for words in as_written([w for w in action["arguments"] if not w.startswith(GCC_ONLY)]):
            source = words[words.index("-c") + 1]
            commands[source] = {
                "directory": str(Path.cwd()),
                "file": source,
                "arguments": words + CLANG_FLAGS,
            }
    Path("compile_commands.json").write_text(json.dumps(list(commands.values()), indent=1))


if __name__ == "__main__":
    main()
