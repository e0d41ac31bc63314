#!/usr/bin/env python3
"""Plants a one-token change in real refactoring commits, and fails unless the overview shows it or counts it.

    PYTHONPATH=checks target/venv/bin/python benches/plants.py CLONE… [--each 4] [--plants 10] [--morsel PATH]

The commits are those that `benches/overview.py` takes for moves, renames and reformattings. A plant goes on a random
line that the commit added. It changes a word or an operator, puts a space into a string, or in Python indents the line.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from overview import sample
from ranking_cases import SOURCE, run

CHANGES = [(r"\w+", "planted"), (r" [<>+*-] ", " / "), (r"==", "!="), (r'(?<=[( ]")\w(?=[\w ]*")', r"\g<0> ")]
STATEMENT = re.compile(r" {8,}(return|raise|[\w.]+ =) .*[^,(\[{]$")


def added_lines(folder: Path, sha: str) -> list[tuple[str, int]]:
    found, path = [], ""
    for line in run(folder, "git", "show", "-U0", "--format=", sha).split("\n"):
        if line.startswith("+++ "):
            path = line[len("+++ b/") :]
        elif (hunk := re.match(r"@@ \S+ \+(\d+)(?:,(\d+))?", line)) and SOURCE.search(path):
            found += [(path, int(hunk[1]) - 1 + on) for on in range(int(hunk[2] or 1))]
    return found


def planted(line: str, path: str, draws: random.Random) -> str | None:
    places = [(found, new) for old, new in CHANGES for found in re.finditer(old, line)]
    if path.endswith(".py") and STATEMENT.match(line) and draws.random() < 0.5:
        return line[4:]
    if not places:
        return None
    kind = draws.choice(sorted({new for _, new in places}))
    found = draws.choice([found for found, new in places if new == kind])
    return line[: found.start()] + found.expand(kind) + line[found.end() :]


def is_counted(path: str, reply: str) -> bool:
    """Whether the file's hunks are said to be cut, or none is shown at all and its line claims no harmless change."""
    name = re.escape(path)
    is_cut = re.search(rf"^=== {name} \(", reply, re.MULTILINE)
    is_listed = re.search(rf"^{name} \+\d+( -\d+)? #\d+-\d+( \(new\))?(:|$)", reply, re.MULTILINE)
    return "Hunks are left out" in reply and bool(is_cut or (is_listed and "\n=== " not in reply))


def try_commit(morsel: Path, folder: Path, sha: str, plants: int) -> Counter[str]:
    run(folder, "git", "checkout", "--quiet", "--force", sha)
    if run(folder, "git", "ls-files", "--deleted"):
        print(f"passed over: git cannot check out {sha[:10]} whole")
        return Counter()
    draws, places, tally = random.Random(sha), added_lines(folder, sha), Counter[str]()
    for path, index in draws.sample(places, min(plants, len(places))):
        before = (folder / path).read_bytes()
        lines = before.decode().split("\n")
        if (new := planted(lines[index], path, draws)) is None:
            continue
        (folder / path).write_bytes("\n".join([*lines[:index], new, *lines[index + 1 :]]).encode())
        reply = run(folder, morsel, "show", "--since", f"{sha}^")
        (folder / path).write_bytes(before)
        outcome = "shown" if f"\n+{new}\n" in reply else "counted" if is_counted(path, reply) else "hidden"
        tally[outcome] += 1
        if outcome == "hidden":
            print(f"hidden: {sha[:10]} {path}:{index + 1}: {new}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--each", type=int, default=4, help="the most commits of one kind from one clone")
    parser.add_argument("--plants", type=int, default=10, help="the plants in one commit")
    parser.add_argument("--morsel", type=Path, default=Path(__file__).parent.parent / "target/release/morsel")
    given, tally = parser.parse_args(), Counter[str]()
    for clone in given.clones:
        with tempfile.TemporaryDirectory() as scratch:
            run(Path(scratch), "git", "clone", "--quiet", "--shared", clone.resolve(), ".")
            for sha in (sha for kind, shas in sample(clone, given.each).items() if kind != "ordinary" for sha in shas):
                tally += try_commit(given.morsel.resolve(), Path(scratch), sha, given.plants)
    print(dict(tally))
    raise SystemExit(bool(tally["hidden"]) or not tally)


if __name__ == "__main__":
    main()
