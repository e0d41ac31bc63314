#!/usr/bin/env python3
"""Measures `find_code` on the cases that `ranking_cases.py` made.

    benches/ranking.py CASES [--morsel PATH]

For each kind of case it gives three figures: how often the first result is in a right file; how often every changed
function is among the ten results; and the NDCG@10 of the right files, each of which counts at its first result.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ranking_cases import PROJECT, Case, run

# Nothing is fitted on the cases of these repositories.
UNSEEN = """axios caddy commons-lang curl ecto exposed gin guzzle http4s jsoup newtonsoft-json pylint pytest serde sphinx
    starlette vapor xarray"""

# The path and first line of each result, best first.
Ranking = list[tuple[str, int]]


def is_unseen(case: Case) -> bool:
    return case.repository in UNSEEN.split()


def read_cases(file: Path) -> list[Case]:
    return [Case(**json.loads(line)) for line in file.read_text().splitlines()]


def checkouts(cases: list[Case]) -> Iterator[tuple[Case, Path]]:
    """Each case with a folder that holds its files, until the next is asked for."""
    for place in dict.fromkeys(case.place for case in cases):
        with tempfile.TemporaryDirectory() as scratch:
            revision = None
            for case in (case for case in cases if case.place == place):
                if case.revision != revision:
                    if revision is None:
                        run(Path(scratch), "git", "clone", "--quiet", "--shared", "--no-checkout", place, ".")
                    revision = case.revision
                    run(Path(scratch), "git", "checkout", "--quiet", "--force", str(revision))
                yield case, Path(scratch if revision else place)


def find(morsel: Path, case: Case, folder: Path, log: str = "") -> subprocess.CompletedProcess[bytes]:
    arguments = json.dumps({"query": case.query, "paths": [case.folder]})
    environment = os.environ | {"MORSEL_LOG": log} if log else None
    command: list[str | Path] = [morsel, "--root", folder, "call", "find_code", arguments, "--json"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)


def ranking_of(reply: bytes) -> Ranking:
    return [(each["path"], each["start_line"]) for each in json.loads(reply).get("results", [])]


def ndcg(case: Case, ranking: Ranking) -> float:
    paths = [path for path, _ in ranking]
    gain = sum(1 / math.log2(paths.index(path) + 2) for path in case.files if path in paths)
    return gain / sum(1 / math.log2(place + 2) for place in range(len(case.files)))


def print_table(outcomes: list[tuple[Case, Ranking]]) -> None:
    print("| Cases | Part | Number | Right file first | Every function among ten | NDCG@10 |\n|---|---|--:|--:|--:|--:|")
    for kind, unseen in sorted({(case.kind, is_unseen(case)) for case, _ in outcomes}):
        group = [(case, ranking) for case, ranking in outcomes if case.kind == kind and is_unseen(case) == unseen]
        first = statistics.mean(bool(ranking) and ranking[0][0] in case.files for case, ranking in group)
        whole = [all(tuple(each) in ranking for each in case.functions) for case, ranking in group if case.functions]
        functions = f"{statistics.mean(whole):.0%}" if whole else ""
        gain = statistics.mean(ndcg(case, ranking) for case, ranking in group)
        part = "unseen" if unseen else "tuning"
        print(f"| {kind}s | {part} | {len(group)} | {first:.0%} | {functions} | {gain:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    given = parser.parse_args()
    morsel = given.morsel.resolve()
    cases = checkouts(read_cases(given.cases))
    print_table([(case, ranking_of(find(morsel, case, folder).stdout)) for case, folder in cases])


if __name__ == "__main__":
    main()
