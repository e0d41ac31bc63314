"""Measures morsel beside its peers, and checks every contestant's answer.

With no ROW it measures everything, and writes the tables and the chart of docs/benchmarks.md. With some, it only prints
their tables. It exits with 1 if morsel gave a wrong answer; a missed target is a result like any other.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import growth
import growth_history
import growth_tools
import hook_cost
import peaks
import programs
import report
import resources
import time_files
import time_git
import time_review
import time_search
import turns
from corpus import ROOT
from results import Comparison, Entry, Wrong
from tables import by_contestant, by_name, by_size
from tasks import branch_review, by_hunk, callers, conflicts, find, history, orient, play, refactoring, trace
from tasks.fixed_cost import fixed_cost
from tasks.real_merges import real_merges

FIXED_COST = "fixed"


@dataclass(frozen=True)
class Section:
    table: Callable[[list[Comparison]], str]
    rows: dict[str, Callable[[], list[Comparison]]]
    total: Callable[[list[Comparison]], Comparison] | None = None


def sections(clones: list[Path]) -> dict[str, Section]:
    return {
        "tasks": Section(
            partial(by_contestant, "Tokens"),
            {
                "orient": orient.orient,
                "find": find.find,
                "trace": trace.trace,
                "callers": callers.callers,
                "refactoring": refactoring.refactoring,
                "branch": branch_review.branch_review,
                "split": by_hunk.split_change,
                "fold": history.fold,
                "merge": conflicts.merge,
                "rebase": conflicts.rebase,
            },
            play.total,
        ),
        "history": Section(
            partial(by_contestant, "Tokens"),
            {
                "new-branch": by_hunk.new_branch,
                "amend": history.amend,
                "split-commit": by_hunk.split_commit,
                "reorder": history.reorder,
                "squash": history.squash,
            },
        ),
        "merges": Section(partial(by_contestant, "Tokens"), {"merges": partial(real_merges, clones)}),
        "time": Section(
            partial(by_contestant, "ms"),
            {
                "list": time_git.list_patches,
                "stage": time_git.stage_one,
                "long-rebase": time_git.long_rebase,
                "read": time_files.read_with_outline,
                "scanner": time_files.outline_c,
                "grammar": time_files.outline_by_grammar,
                "grep": time_search.grep,
                "find-code": time_search.find_code,
                "references": time_search.find_references,
                "diff": time_review.ordinary_edits,
                "signatures": time_review.many_signatures,
                "tail": time_files.log_tail,
                "hooks": hook_cost.hook_times,
            },
        ),
        "growth": Section(
            partial(by_size, "Small, ms", "Large, ms"),
            {
                "hunks": growth.in_hunks,
                "files": growth.in_files,
                "taking-back": growth_tools.in_taking_back,
                "hook-growth": growth_tools.in_hooks,
                "moves": growth.in_moves,
                "size": growth.in_file_size,
                "commits": growth_history.in_commits,
                "looking-back": growth_tools.in_history,
                "conflicts": growth_history.in_conflicts,
            },
        ),
        "processes": Section(
            partial(by_size, "10 changed files", "1,000"),
            {"processes": resources.processes, "settling": resources.settling},
        ),
        "usage": Section(
            partial(by_contestant, "Figure"),
            {
                "reverse": peaks.reverse,
                "long-line": peaks.long_line,
                "find-memory": peaks.find_code,
                "json": peaks.json_page,
                "server": resources.memory,
                "hook-store": hook_cost.store_size,
            },
        ),
    }


def build_morsel() -> Path:
    target = ROOT / "target"
    subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", target], cwd=ROOT, check=True)
    return target / "release" / "morsel"


def read_options() -> argparse.Namespace:
    known = {name: list(section.rows) for name, section in sections([]).items()} | {FIXED_COST: [FIXED_COST]}
    parser = argparse.ArgumentParser(
        prog="benches/run",
        description=__doc__,
        epilog="sections and their rows:\n" + "\n".join(f"  {name}: {' '.join(rows)}" for name, rows in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="a row or a section")
    add("--morsel", type=Path, metavar="PATH", help="the binary to measure; by default it is built")
    add("--clone", type=Path, action="append", default=[], metavar="PATH", help="a clone with real merges; repeatable")
    add("--show", action="append", default=[], metavar="NAME", help="print this contestant's transcripts; '' for all")
    add("--no-peers", action="store_true", help="play only morsel and the baseline, which is much quicker")
    add("--once", action="store_true", help="time one round only, to see that a row works")
    add("--write", action="store_true", help="with whole sections, write their tables too")
    options = parser.parse_intermixed_args()
    if unknown := set(options.rows).difference(known, *known.values()):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    for path in [*options.clone, *filter(None, [options.morsel])]:
        if not path.exists():
            parser.error(f"no such path: {path}")
    if "merges" in options.rows and not options.clone:
        parser.error("merges needs a --clone")
    if (options.no_peers or options.once) and (options.write or not options.rows):
        parser.error("--no-peers and --once only print, so they need a ROW and no --write")
    return options


def measure_row(row: str, measure: Callable[[], list[Comparison]]) -> list[Comparison]:
    """A row whose input cannot be made is reported as a fault, so that the other rows are not lost."""
    start, before = time.monotonic(), os.times()
    try:
        comparisons = measure()
    except Wrong as wrong:
        comparisons = [Comparison(row, Entry("morsel", fault=str(wrong)), Entry(""), None)]
    cpu = sum(os.times()[:4]) - sum(before[:4])
    print(f"{row}: {time.monotonic() - start:.0f} s, {cpu:.0f} s of CPU", file=sys.stderr)
    return comparisons


def main() -> None:
    options = read_options()
    programs.choose("morsel", options.morsel or build_morsel())
    play.settings.shown, play.settings.with_peers = options.show, not options.no_peers
    if options.once:
        turns.MOST_ROUNDS = 1

    def is_wanted(*names: str) -> bool:
        return not options.rows or any(name in options.rows for name in names)

    measured: dict[str, list[Comparison]] = {}
    tables: dict[str, str] = {}
    for name, section in sections(options.clone).items():
        comparisons = []
        for row, measure in section.rows.items():
            if is_wanted(name, row):
                comparisons += measure_row(row, measure)
        if not comparisons:
            continue
        if section.total and is_wanted(name):
            comparisons.append(section.total(comparisons))
        measured[name] = comparisons
        print(section.table(comparisons), end="\n\n", flush=True)
        if is_wanted(name):
            tables[name] = section.table(comparisons)
    if is_wanted(FIXED_COST):
        tables[FIXED_COST] = by_name("Tokens", fixed_cost())
        print(tables[FIXED_COST])
    if options.write or not options.rows:
        report.write_tables(tables)
    if not options.rows:
        report.write_chart(measured)
    entries = [entry for comparisons in measured.values() for each in comparisons for entry in each.entries]
    sys.exit(any(entry.fault and entry.is_morsel for entry in entries))


if __name__ == "__main__":
    main()
