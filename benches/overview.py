#!/usr/bin/env python3
"""Measures the default overview beside `git show`, on the history of any clone.

    PYTHONPATH=checks target/venv/bin/python benches/overview.py CLONE… [--each 8] [--morsel PATH]

Git alone sorts the commits, which change 30 to 3,000 lines. One moves code if 70% of its added lines are among its
removed ones and most of them in another file. It reformats if `git show -w --ignore-blank-lines` has under a third of its
lines. It renames if its subject says so and it removes about as many lines as it adds. The latest others are ordinary.
"""

import argparse
import re
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from ranking_cases import SOURCE, run
from review import o200k

KINDS = ["moves code", "renames", "reformats", "ordinary"]


def changed_lines(diff: str) -> list[Counter[tuple[str, str]]]:
    """The removed lines and the added ones that are not blank, each with its file."""
    sides: list[Counter[tuple[str, str]]] = [Counter(), Counter()]
    path = ""
    for line in diff.split("\n"):
        if line.startswith("diff --git"):
            path = line.split()[-1]
        elif line[:1] in ("-", "+") and not line.startswith(("--- ", "+++ ")) and line[1:].strip():
            sides[line[0] == "+"][path, line[1:].strip()] += 1
    return sides


def kind_of(clone: Path, sha: str, subject: str) -> str | None:
    removed, added = changed_lines(run(clone, "git", "show", "-U0", "--format=", sha))
    size = removed.total() + added.total()
    in_source = sum(count for (path, _), count in (removed + added).items() if SOURCE.search(path))
    if not 30 <= size <= 3000 or in_source < 0.8 * size:
        return None
    left = Counter(text for _, text in (removed - added).elements())
    came = Counter(text for _, text in (added - removed).elements())
    if (left & came).total() * 2 >= 0.7 * size:
        return "moves code"
    apart = changed_lines(run(clone, "git", "show", "-U0", "-w", "--ignore-blank-lines", "--format=", sha))
    if sum(side.total() for side in apart) * 3 < size:
        return "reformats"
    is_even = abs(removed.total() - added.total()) <= 0.1 * size
    return "renames" if is_even and re.search(r"(?i)\brenam", subject) else "ordinary"


def sample(clone: Path, each: int) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    likely = re.compile(r"(?i)\b(mov|renam|split|extract|reorg|format|fmt|style|indent|black|prettier|whitespace)")
    for line in run(clone, "git", "log", "--no-merges", "--format=%H %s").splitlines():
        sha, _, subject = line.partition(" ")
        is_wanted = likely.search(subject) or len(found["ordinary"]) < each
        if is_wanted and (kind := kind_of(clone, sha, subject)) and len(found[kind]) < each:
            found[kind].append(sha)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=8, help="the most commits of one kind from one clone")
    parser.add_argument("--morsel", type=Path, default=Path(__file__).parent.parent / "target/release/morsel")
    parser.add_argument("--show", action="store_true", help="print each commit")
    given = parser.parse_args()
    encoding, ratios = o200k(), defaultdict(list)
    for clone in given.clones:
        for kind, shas in sample(clone, given.each).items():
            for sha in shas:
                ours, gits = (run(clone, program, "show", sha) for program in (given.morsel.resolve(), "git"))
                if not ours:
                    raise SystemExit(f"morsel showed nothing of {sha} in {clone}")
                ratios[kind].append(len(encoding.encode_ordinary(ours)) / len(encoding.encode_ordinary(gits)))
                if given.show:
                    print(clone.name, sha[:10], kind, f"{ratios[kind][-1]:.2f}")
    print("| Commit | Commits | Median | Mean |\n|---|--:|--:|--:|")
    for kind in filter(ratios.get, KINDS):
        print(f"| {kind} | {len(ratios[kind])} | {statistics.median(ratios[kind]):.2f} | {statistics.mean(ratios[kind]):.2f} |")


if __name__ == "__main__":
    main()
