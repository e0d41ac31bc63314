#!/usr/bin/env python3
"""Measures `find_code` on the history of any clone.

    benches/ranking.py CLONE… [--commits 60] [--morsel PATH]

It takes the latest commits that have a subject of three words or more and change one to five source files, tests
aside. At each one's parent, the subject is the query. It is a hit if one of the ten results is the innermost definition
around a line that the commit changed. A commit that changes no definition that was there is passed over.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SOURCE = re.compile(r"\.(py|rs|go|java|kt|rb|c|cc|cpp|cs|php|[jt]sx?)$")
TEST = re.compile(r"(^|[/_.-])(tests?|spec|examples?|benchmarks?|benches|docs?|e2e|fixtures)([/_.-]|$)|Test")
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))?", re.MULTILINE)
Place = tuple[str, int]


def run(folder: Path, *words: str | Path) -> str:
    return subprocess.run(words, cwd=folder, capture_output=True, check=False).stdout.decode(errors="replace")


def call(morsel: Path, folder: Path, tool: str, **arguments: object) -> dict[str, Any]:
    reply: dict[str, Any] = json.loads(run(folder, morsel, "call", tool, json.dumps(arguments), "--json"))
    return reply


def changed_definitions(morsel: Path, folder: Path, sha: str, path: str) -> set[Place]:
    outline = call(morsel, folder, "list_code_definition_names", path=path, revision=f"{sha}^", max_tokens=10**6)
    spans = [(each["start_line"], each["end_line"]) for each in outline.get("definitions", [])]
    found = set()
    for start, count in HUNK.findall(run(folder, "git", "diff", "-U0", f"{sha}^", sha, "--", path)):
        first = int(start)
        # An insertion is inside a definition that has the lines on both its sides.
        changes = [(first, first + 1)] if count == "0" else [(line, line) for line in range(first, first + int(count or 1))]
        for low, high in changes:
            around = [span for span in spans if span[0] <= low and high <= span[1]]
            found |= {(path, span[0]) for span in around[-1:]}
    return found


def cases(morsel: Path, clone: Path, most: int) -> Iterator[tuple[Path, str, set[Place]]]:
    """A work tree at each commit's parent, with the commit's subject and the definitions that it changes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(folder, "git", "clone", "--quiet", "--shared", clone, ".")
        log = run(folder, "git", "log", "-n5000", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s")
        for entry in log.split("\0")[1:]:
            heading, *paths = entry.split("\n")
            sha, _, subject = heading.partition(" ")
            paths = [path for path in paths if SOURCE.search(path) and not TEST.search(path)]
            if most == 0 or len(subject.split()) < 3 or not 1 <= len(paths) <= 5:
                continue
            if wanted := {place for path in paths for place in changed_definitions(morsel, folder, sha, path)}:
                run(folder, "git", "checkout", "--quiet", "--force", f"{sha}^")
                most -= 1
                yield folder, subject, wanted


def is_hit(reply: dict[str, Any], wanted: set[Place]) -> bool:
    return any((each["path"], each["start_line"]) in wanted for each in reply.get("results", []))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=60)
    parser.add_argument("--morsel", type=Path, default=Path(__file__).parent.parent / "target/release/morsel")
    given = parser.parse_args()
    morsel = given.morsel.resolve()
    print("| Repository | Commits | In the first 10 | Median bytes | Most bytes |\n|---|--:|--:|--:|--:|")
    for clone in given.clones:
        hits, sizes = [], []
        for folder, subject, wanted in cases(morsel, clone.resolve(), given.commits):
            hits.append(is_hit(call(morsel, folder, "find_code", query=subject), wanted))
            sizes.append(len(run(folder, morsel, "call", "find_code", json.dumps({"query": subject}))))
        print(f"| {clone.name} | {len(hits)} | {statistics.mean(hits):.0%} | {statistics.median(sizes):.0f} | {max(sizes)} |")


if __name__ == "__main__":
    main()
