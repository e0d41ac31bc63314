"""The CPU time and the peak memory of single heavy calls."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import fixtures
from growth_history import has_incoming, is_reversed, reversing, start_merge, take_incoming, topic_commits
from programs import locate, output
from results import Comparison, Entry, Wrong, expect
from servers import morsel_command


class Usage(NamedTuple):
    wall: Entry
    cpu: Entry
    peak: Entry


def usage(name: str, folder: Path, command: list[str], is_right: Callable[[str], object]) -> Usage:
    """One run, children included. GNU time starts it, since a child of this process would inherit its peak."""
    try:
        with tempfile.NamedTemporaryFile("r") as figures:
            timing = ["time", "--output", figures.name, "--format", "%e %U %S %M"]
            expect(is_right(output(folder, *timing, locate(command[0]), *command[1:])), "gives a wrong result")
            wall, user, system, kibibytes = map(float, figures.read().split())
    except Wrong as wrong:
        return Usage(*[Entry(name, fault=str(wrong))] * 3)
    return Usage(Entry(name, wall), Entry(name, user + system), Entry(name, kibibytes / 1024))


def within(work: str, peak: Entry, mebibytes: int, *others: Entry) -> Comparison:
    return Comparison(f"{work}, peak MiB", peak, Entry("the limit", mebibytes, is_contestant=False), 1, list(others))


def reverse() -> list[Comparison]:
    folder, work = fixtures.many_commits(1_000), "reverse 1,000 commits"
    editor = f"printf 'pick %s\\n' {' '.join(topic_commits(folder))} >"
    rebase = ["git", "-c", f"sequence.editor={editor}", "rebase", "--quiet", "--interactive", "fork"]
    measured = []
    for name, command in [("morsel", reversing(folder)), ("`git rebase`", rebase)]:
        fixtures.restore(folder)
        measured.append(usage(name, folder, command, lambda _: is_reversed(folder)))
    fixtures.restore(folder)
    ours, gits = measured
    return [
        Comparison(f"{work}, seconds", ours.wall, gits.wall, 1),
        Comparison(f"{work}, seconds of CPU", ours.cpu, gits.cpu, 1),
        within(work, ours.peak, 128, gits.peak),
    ]


def long_line() -> list[Comparison]:
    def measure(name: str, folder: Path) -> tuple[Usage, Usage]:
        fixtures.restore(folder)
        start_merge(folder)
        listing = usage(name, folder, morsel_command("git_list_conflicts"), lambda reply: 'v = "topic"' in reply)
        settling = usage(name, folder, take_incoming(), lambda _: has_incoming(folder))
        fixtures.restore(folder)
        return listing, settling

    long = measure("morsel", fixtures.large_conflict(" "))
    short = measure("morsel, with 12 MB of short lines", fixtures.large_conflict("\n"))
    comparisons = []
    for verb, ours, baseline in zip(["list", "settle"], long, short, strict=True):
        work = f"{verb} a conflict in a 12 MB line"
        comparisons.append(Comparison(f"{work}, seconds of CPU", ours.cpu, baseline.cpu, 1))
        comparisons.append(within(work, ours.peak, 256, baseline.peak))
    return comparisons


def find_code() -> list[Comparison]:
    """Every file has one of the words."""
    command = morsel_command("find_code", query="checked value")
    ours = usage("morsel", fixtures.many_files(100_000), command, lambda reply: re.search(r"task_\d*0\b", reply))
    return [within("`find_code` in 100,000 files", ours.peak, 256)]


def json_page() -> list[Comparison]:
    folder, path = fixtures.large_json(), "records.json"
    ours = usage("morsel", folder, morsel_command("read_file", path=path), lambda reply: "key_0" in reply)
    return [within(f"the first page of a {(folder / path).stat().st_size / 1e6:.0f} MB JSON file", ours.peak, 64)]
