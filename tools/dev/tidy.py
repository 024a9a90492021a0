"""Runs clang-tidy on the given sources, several to a translation unit.

Most of clang-tidy's time goes into the system's headers. So a batch includes those once, and then
each source, with the project's headers, in a namespace of its own. A batch that does not compile
that way is halved, down to single files as they are.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BATCH_SIZE = 16
TIDY = ["clang-tidy-19", "--quiet", "--config-file=.clang-tidy"]
INCLUDE = re.compile(r'^#include [<"](.+?)[>"]', re.MULTILINE)
GUARD = re.compile(r"^#ifndef (\w+_H_)$", re.MULTILINE)
MACRO = re.compile(r"^#(define|if)", re.MULTILINE)
SETTING = re.compile(r"^#define \w+ .*\n(.*\n){0,3}#include", re.MULTILINE)
NAMESPACE = re.compile(r"^namespace (\w+) \{", re.MULTILINE)
OF_ONE_FILE = re.compile(r"-frandom-seed=.*|.*\.(cc?|d|o)|-c|-o|-MD|-MF")

Flags = tuple[str, ...]


def find_includes(path: str, ours: dict[str, str], others: dict[str, None]) -> None:
    text = ours[path] = Path(path).read_text()
    for name in INCLUDE.findall(text):
        if not Path(name).is_file():
            others[name] = None
        elif name not in ours:
            find_includes(name, ours, others)


def must_be_alone(source: str) -> bool:
    ours: dict[str, str] = {}
    others: dict[str, None] = {}
    find_includes(source, ours, others)
    declared_ahead = set(NAMESPACE.findall("".join(ours.values())))
    return (
        source.endswith(".c")
        or MACRO.search(ours[source]) is not None  # It would reach the next source.
        or any(SETTING.search(text) for text in ours.values())  # It is meant for a system header.
        or any(name.endswith(".inc") for name in others)
        or any(name.split("/")[0] in declared_ahead for name in others)
        or any(Path(source).with_name(name).is_file() for name in others if "/" not in name)
    )


def joined(sources: list[str]) -> str:
    others: dict[str, None] = {}
    units = []
    for number, source in enumerate(sources):
        ours: dict[str, str] = {}
        find_includes(source, ours, others)
        units += [f"#undef {guard}" for guard in GUARD.findall("".join(ours.values()))]
        units += [f"namespace unit{number} {{", f'#include "{source}"', "}"]
    return "\n".join([f"#include <{name}>" for name in others] + units) + "\n"


def check(sources: list[str], flags: Flags) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as batch:
        batch.write(joined(sources))
        batch.flush()
        unit = sources[0] if len(sources) == 1 else batch.name
        result = subprocess.run([*TIDY, unit, "--", *flags], capture_output=True, text=True)
    if len(sources) > 1 and "[clang-diagnostic-error]" in result.stdout:
        half = len(sources) // 2
        return all([check(sources[:half], flags), check(sources[half:], flags)])
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    commands = json.loads(Path("compile_commands.json").read_text())
    known = {
        command["file"]: tuple(w for w in command["arguments"][1:] if not OF_ONE_FILE.fullmatch(w))
        for command in commands
    }
    alike: dict[Flags, list[str]] = defaultdict(list)
    alone = []
    for source in sorted(sys.argv[1:]):
        # A source that only a test compiles borrows the flags of the nearest one in its language.
        peers = [other for other in known if Path(other).suffix == Path(source).suffix]
        flags = known[max(peers, key=lambda p: (p == source, len(os.path.commonpath([p, source]))))]
        if must_be_alone(source):
            alone.append(([source], flags))
        else:
            alike[flags].append(source)
    batches = [
        (sources[start:start + BATCH_SIZE], flags)
        for flags, sources in alike.items()
        for start in range(0, len(sources), BATCH_SIZE)
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda job: check(*job), batches + alone))) else 1


if __name__ == "__main__":
    sys.exit(main())
