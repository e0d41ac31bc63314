#!/usr/bin/env python3
"""Compares find_references with what compilers say of whole repositories, and prints a table.

Give each repository as LANGUAGE:CLONE. A use is a line. Each figure is a mean over sampled definitions that have a use,
half of them with a name that another definition shares. Only files that the oracle indexed count, and a listed line that
it does not confirm is wrong. Implementations are counted over sampled members that have one.

The oracles need npm, a JDK 17, Go 1.23, rust-analyzer with the standard library's source, PHP 8 and Ruby. Those for PHP
and Ruby load the repository's code, so give them only code that you trust.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

import harness
import references_oracles as oracles
from references_oracles import Occurrence

Line = tuple[str, int]
Figures = defaultdict[str, list[float]]

LISTED, NONE, RIGHT, RESOLVED, SHARED, RG, IMPLEMENTATIONS = COLUMNS = [
    "True uses listed",
    "Said to have none",
    "`resolved` that are right",
    "True uses `resolved`",
    "Listed that are right, shared name",
    "The same for `rg -w`",
    "Implementations listed",
]
FLOORS = {LISTED: 0.995, RIGHT: 0.98, RESOLVED: 0.70, SHARED: 0.55, IMPLEMENTATIONS: 0.98}


@dataclass
class Measurement:
    check: harness.Check
    index: list[Occurrence]
    is_verbose: bool
    figures: Figures = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.indexed = {each.path for each in self.index}
        self.lines: defaultdict[tuple[str, str], set[Line]] = defaultdict(set)
        for each in self.index:
            self.lines[each.role, each.symbol].add((each.path, each.line))
        self.definitions = {each.symbol: each for each in reversed(self.index) if each.role in ("code", "data")}

    def sample(self, role: str, count: int) -> None:
        names = Counter(each.name for each in self.definitions.values())
        pool = sorted(each for each in self.definitions.values() if each.role == role and self.true_uses(each))
        for is_shared in (False, True):
            for definition in some([each for each in pool if (names[each.name] > 1) == is_shared], count // 2):
                self.measure_uses(definition, is_shared)
        implemented = [each for each in self.definitions.values() if self.lines["implementation", each.symbol]]
        for definition in some(sorted(each for each in implemented if each.role == role), count // 2):
            self.measure_implementations(definition)

    def own_lines(self, definition: Occurrence) -> set[Line]:
        return self.lines["code", definition.symbol] | self.lines["data", definition.symbol]

    def true_uses(self, definition: Occurrence) -> set[Line]:
        return self.lines["use", definition.symbol] - self.own_lines(definition)

    def references(self, definition: Occurrence) -> list[harness.Json]:
        arguments = {"symbol": definition.name, "path": definition.path, "line": definition.line, "max_tokens": 10**7}
        command = [*self.check.command("find_references"), "--json", "--root", "."]
        reply = json.loads(self.check.attempt(*command, stdin=json.dumps(arguments)).stdout)
        return [each for each in reply.get("references", []) if each["path"] in self.indexed]

    def measure_uses(self, definition: Occurrence, is_shared: bool) -> None:
        true, own = self.true_uses(definition), self.own_lines(definition)
        # A line that declares the same member, or one that overrides it, claims to be no use.
        found = [each for each in self.references(definition) if (each["path"], each["line"]) in true or is_use(each)]
        listed = places(found) - own
        resolved = places([each for each in found if each["certainty"] == "resolved"]) - own
        self.figures[LISTED].append(len(true & listed) / len(true))
        self.figures[NONE].append(not listed)
        self.figures[RESOLVED].append(len(true & resolved) / len(true))
        if resolved:
            self.figures[RIGHT].append(len(true & resolved) / len(resolved))
        if is_shared:
            rows = self.check.attempt("rg", "--no-ignore", "-nwF", definition.name, ".").stdout.decode(errors="replace")
            hits = {(row.split(":")[0][2:], int(row.split(":")[1])) for row in rows.split("\n") if row.count(":") > 1}
            hits = {hit for hit in hits if hit[0] in self.indexed} - own
            self.figures[SHARED].append(len(true & listed) / max(len(listed), 1))
            self.figures[RG].append(len(true & hits) / max(len(hits), 1))
        self.show("missed", definition, true - listed)
        self.show("wrong", definition, resolved - true)
        self.show("unsure", definition, true & listed - resolved)
        self.show("extra", definition, listed - resolved - true)

    def measure_implementations(self, definition: Occurrence) -> None:
        true = self.lines["implementation", definition.symbol]
        listed = places([each for each in self.references(definition) if each.get("relation") == "implementation"])
        self.figures[IMPLEMENTATIONS].append(len(true & listed) / len(true))
        self.show("unimplemented", definition, true - listed)

    def show(self, fault: str, definition: Occurrence, lines: set[Line]) -> None:
        if self.is_verbose and lines:
            path, line = min(lines)
            text = (self.check.repository / path).read_text(errors="replace").split("\n")[line - 1].strip()[:100]
            place = f"{definition.name} {definition.path}:{definition.line}"
            print(f"{fault} {len(lines)} {place} <- {path}:{line}: {text}", file=sys.stderr, flush=True)


def some(pool: list[Occurrence], count: int) -> list[Occurrence]:
    return random.Random(0).sample(pool, min(len(pool), count))


def is_use(reference: harness.Json) -> bool:
    return not reference.get("relation") and not reference.get("redefines") and reference["kind"] != "declaration"


def places(references: list[harness.Json]) -> set[Line]:
    return {(each["path"], each["line"]) for each in references}


def row(language: str, names: str, figures: Figures) -> str:
    cells = {column: f"{mean(figures[column]):.1%}" if figures[column] else "" for column in COLUMNS}
    if figures[NONE]:
        cells[NONE] = f"{sum(figures[NONE]):.0f}"
    if figures[IMPLEMENTATIONS]:
        cells[IMPLEMENTATIONS] += f" of {len(figures[IMPLEMENTATIONS])}"
    return f"| {language} | {names} | {len(figures[LISTED]) or ''} | {' | '.join(cells.values())} |"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("repositories", nargs="+", metavar="LANGUAGE:CLONE", help=f"one of {', '.join(oracles.ORACLES)}")
    parser.add_argument("--data", action="store_true", help="fields, variables and constants, not functions and types")
    parser.add_argument("--count", type=int, default=100, help="definitions to sample from each repository")
    parser.add_argument("--verbose", action="store_true", help="print a line for each kind of disagreement")
    options = parser.parse_args()
    clones = defaultdict(list)
    for language, _, clone in (each.partition(":") for each in options.repositories):
        clones[language].append(Path(clone).resolve())
    print(f"| Language | Repositories | Definitions | {' | '.join(COLUMNS)} |\n|---|---|{'--:|' * (len(COLUMNS) + 1)}")
    overall: Figures = defaultdict(list)
    for language, folders in clones.items():
        figures: Figures = defaultdict(list)
        for clone in folders:
            measurement = Measurement(harness.Check(clone, options.morsel), oracles.index(language, clone), options.verbose)
            measurement.sample("data" if options.data else "code", options.count)
            for column, values in measurement.figures.items():
                figures[column] += values
                overall[column] += values
        print(row(language, ", ".join(clone.name for clone in folders), figures), flush=True)
    print(row("All", "", overall))
    is_low = any(overall[column] and mean(overall[column]) < floor for column, floor in FLOORS.items())
    sys.exit(is_low or any(overall[NONE]))


if __name__ == "__main__":
    main()
