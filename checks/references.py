#!/usr/bin/env python3
"""Compares find_references with compiler-grade indexes of real packages, and prints a table.

A use is a line. Each figure is a mean over sampled definitions that have a use, half of them with a name that another
definition shares. Only files that the oracle indexed count, and a listed line that it does not confirm is wrong.
Needs npm, apt-get, a JDK 17, Go 1.19 or later, rust-analyzer with the standard library's source, and rg.
"""

import json
import random
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import corpus
import harness
import references_oracles as oracles
from references_oracles import Occurrence

Line = tuple[str, int]
Figures = dict[str, list[float]]

LISTED, RIGHT, RESOLVED, SHARED, RG = COLUMNS = [
    "True uses listed",
    "`resolved` that are right",
    "True uses `resolved`",
    "Listed that are right, shared name",
    "The same for `rg -w`",
]
FLOORS = {LISTED: 0.98, RIGHT: 0.95, RESOLVED: 0.70, SHARED: 0.55}


class Package(NamedTuple):
    language: str
    name: str
    is_tuned_on: bool
    folder: Callable[[], Path]
    oracle: oracles.Oracle


def wheel(name: str, version: str, *, tuned: bool = False) -> Package:
    return Package("Python", f"{name}-{version}", tuned, lambda: corpus.pypi(name, version), oracles.python)


def npm(name: str, version: str, folder: str, *, tuned: bool = False) -> Package:
    label = f"{name.split('/')[-1]}-{version}"
    return Package("TypeScript, JavaScript", label, tuned, lambda: corpus.npm(name, version) / folder, oracles.typescript)


def crate(name: str, version: str, *, tuned: bool = False) -> Package:
    return Package("Rust", f"{name}-{version}", tuned, lambda: corpus.crate(name, version), oracles.rust)


def go(owner: str, name: str, *, tuned: bool = False) -> Package:
    def folder() -> Path:
        files = corpus.debian(f"golang-github-{owner}-{name}-dev")
        return min(files.glob("**/go.mod"), key=lambda path: len(path.parts)).parent

    return Package("Go", name, tuned, folder, oracles.go)


def jdk(module: str, *, tuned: bool = False) -> Package:
    def unpack(work: Path) -> Path:
        archive = max(file for file in corpus.debian("openjdk-17-source").glob("**/lib/src.zip") if file.is_file())
        shutil.unpack_archive(archive, work / "files")
        return work / "files" / module

    return Package("Java", module, tuned, lambda: corpus.cached(f"jdk-{module}", unpack), oracles.java(module))


PACKAGES = [
    wheel("click", "8.1.7", tuned=True),
    npm("@tanstack/query-core", "5.62.0", "src", tuned=True),
    go("spf13", "cobra", tuned=True),
    jdk("jdk.httpserver", tuned=True),
    jdk("java.logging", tuned=True),
    crate("toml_edit", "0.22.22", tuned=True),
    wheel("httpx", "0.28.1"),
    npm("@trpc/server", "10.45.2", "src"),
    crate("tar", "0.4.43"),
    go("burntsushi", "toml"),
    jdk("java.prefs"),
]


def sample(index: list[Occurrence], role: str, count: int) -> list[tuple[Occurrence, bool]]:
    """Definitions that have a use, each with whether its name is shared."""
    used = {each.symbol for each in index if each.role == "use"}
    first = {each.symbol: each for each in reversed(index) if each.role != "use"}
    names = Counter(each.name for each in first.values())
    chosen: list[tuple[Occurrence, bool]] = []
    for is_shared in (False, True):
        pool = [each for each in first.values() if each.role == role and each.symbol in used]
        pool = sorted(each for each in pool if (names[each.name] > 1) == is_shared)
        chosen += [(each, is_shared) for each in random.Random(0).sample(pool, min(len(pool), count // 2))]
    return chosen


def measure(package: Package, morsel: Path, role: str, count: int, is_verbose: bool) -> Figures:
    folder = package.folder()
    index = oracles.index(package.name, folder, package.oracle)
    indexed = {each.path for each in index}
    uses: defaultdict[str, set[Line]] = defaultdict(set)
    definitions: defaultdict[str, set[Line]] = defaultdict(set)
    for each in index:
        (uses if each.role == "use" else definitions)[each.symbol].add((each.path, each.line))
    check, figures = harness.Check(folder, morsel), defaultdict(list)
    for definition, is_shared in sample(index, role, count):
        own = definitions[definition.symbol]
        true = uses[definition.symbol] - own
        if not true:
            continue
        arguments = {"symbol": definition.name, "path": definition.path, "line": definition.line, "max_tokens": 10**7}
        command = [*check.command("find_references"), "--json", "--root", "."]
        reply = json.loads(check.attempt(*command, stdin=json.dumps(arguments)).stdout)
        found = [each for each in reply.get("references", []) if each["path"] in indexed]
        listed = {(each["path"], each["line"]) for each in found} - own
        resolved = {(each["path"], each["line"]) for each in found if each["certainty"] == "resolved"} - own
        figures[LISTED].append(len(true & listed) / len(true))
        figures[RESOLVED].append(len(true & resolved) / len(true))
        if resolved:
            figures[RIGHT].append(len(true & resolved) / len(resolved))
        if is_shared:
            rows = check.attempt("rg", "--no-ignore", "-nwF", definition.name, ".").stdout.decode().split("\n")
            hits = {(row.split(":")[0][2:], int(row.split(":")[1])) for row in rows if row}
            hits = {hit for hit in hits if hit[0] in indexed} - own
            figures[SHARED].append(len(true & listed) / max(len(listed), 1))
            figures[RG].append(len(true & hits) / max(len(hits), 1))
        if is_verbose:
            faults = {"missed": true - listed, "wrong": resolved - true, "unsure": true & listed - resolved}
            for fault, lines in (faults | {"extra": listed - resolved - true}).items():
                for path, line in sorted(lines)[:2]:
                    text = (folder / path).read_text().split("\n")[line - 1].strip()[:100]
                    place = f"{definition.name} {definition.path}:{definition.line}"
                    print(f"{fault} {len(lines)}/{len(true)} {place} <- {path}:{line}: {text}", file=sys.stderr)
    return figures


def row(label: str, names: str, figures: Figures) -> str:
    cells = [f"{mean(figures[column]):.1%}" if figures[column] else "" for column in COLUMNS]
    return f"| {label} | {names} | {len(figures[LISTED])} | {' | '.join(cells)} |"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("names", nargs="*", help="only the packages whose name or language starts so")
    parser.add_argument("--tuned", action="store_true", help="the packages that the resolver was tuned on")
    parser.add_argument("--data", action="store_true", help="fields, variables and constants, not functions and types")
    parser.add_argument("--count", type=int, default=100, help="definitions to sample from each package")
    parser.add_argument("--verbose", action="store_true", help="print the lines on which the two disagree")
    options = parser.parse_args()
    starts = tuple(options.names or [""])
    chosen = [each for each in PACKAGES if each.name.startswith(starts) or each.language.startswith(starts)]
    chosen = [each for each in chosen if each.is_tuned_on == options.tuned]
    print(f"| Language | Packages | Definitions | {' | '.join(COLUMNS)} |\n|---|---|{'--:|' * (len(COLUMNS) + 1)}")
    overall: Figures = defaultdict(list)
    for language in dict.fromkeys(each.language for each in chosen):
        packages = [each for each in chosen if each.language == language]
        figures: Figures = defaultdict(list)
        for package in packages:
            role = "data" if options.data else "code"
            for column, values in measure(package, options.morsel, role, options.count, options.verbose).items():
                figures[column] += values
                overall[column] += values
        print(row(language, ", ".join(each.name for each in packages), figures), flush=True)
    print(row("All", "", overall))
    sys.exit(any(mean(overall[column]) < floor for column, floor in FLOORS.items()))


if __name__ == "__main__":
    main()
