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


def main() -> None:
    commands = {}
    for action in json.loads(subprocess.check_output(QUERY))["actions"]:
        words = [word for word in action["arguments"] if not word.startswith(GCC_ONLY)]
        source = words[words.index("-c") + 1]
        commands[source] = {
            "directory": str(Path.cwd()),
            "file": source,
            "arguments": words + CLANG_FLAGS,
        }
    Path("compile_commands.json").write_text(json.dumps(list(commands.values()), indent=1))


if __name__ == "__main__":
    main()
