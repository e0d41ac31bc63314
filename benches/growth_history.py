"""What ten times the commits or the conflicts costs in time."""

from collections.abc import Callable
from pathlib import Path

import fixtures
from growth import Work, compare, reading
from programs import git, output
from results import Comparison, expect
from servers import UNLIMITED, morsel_command
from turns import Contestant, timed


def afresh(folder: Path, prepare: Callable[[], list[str]], is_right: Callable[[], bool]) -> Contestant:
    """`prepare` gives the command, and is not timed."""

    def attempt() -> float:
        fixtures.restore(folder)
        try:
            return timed(folder, prepare(), lambda _: expect(is_right(), "writes something else"))
        finally:
            fixtures.restore(folder)

    return Contestant("morsel", attempt)


def topic_commits(folder: Path) -> list[str]:
    """As they were at the start, the newest first."""
    return git(folder, "rev-list", "--abbrev-commit", "fork..start").split()


def reversing(folder: Path) -> list[str]:
    return morsel_command("git_rewrite", base="fork", commits=[{"from": [sha]} for sha in topic_commits(folder)])


def is_reversed(folder: Path) -> bool:
    old, new = (
        git(folder, "log", "--format=%s", "--shortstat", f"fork..{tip}").split("Step ") for tip in ["start", "HEAD"]
    )
    return new[1:] == old[:0:-1] and not git(folder, "diff", "start", "HEAD")


def rebase(folder: Path, size: int) -> Contestant:
    def is_right() -> bool:
        is_above = git(folder, "rev-list", "--left-right", "--count", "main...").split() == ["0", str(size)]
        return is_above and git(folder, "diff", "--name-only", "start") == "notes.txt\n"

    return afresh(folder, lambda: morsel_command("git_rewrite", onto="main"), is_right)


def absorb(folder: Path, size: int) -> Contestant:
    """A fix for the oldest commit, so that all are replayed."""
    file = folder / fixtures.task_path(0)

    def prepare() -> list[str]:
        file.write_text(file.read_text().replace("checked", "reviewed", 1))
        return morsel_command("git_absorb", paths=["."], base="fork")

    return afresh(folder, prepare, lambda: "+    return reviewed" in git(folder, "show", f"HEAD~{size - 1}"))


def in_commits() -> list[Comparison]:
    works: dict[str, Work] = {
        "reverse them": lambda folder, _: afresh(folder, lambda: reversing(folder), lambda: is_reversed(folder)),
        "rebase": rebase,
        "`git_absorb`": absorb,
    }
    return compare({count: fixtures.many_commits(count) for count in [30, 300]}, "commits", works)


def start_merge(folder: Path) -> None:
    output(folder, "sh", "-c", "! git merge topic")


def list_conflicts(folder: Path, size: int) -> Contestant:
    fixtures.restore(folder)
    start_merge(folder)
    return reading(
        folder, "git_list_conflicts", rf"\b{size} conflicts", rf"logged\(value, {size - 1}\)", max_tokens=UNLIMITED
    )


def take_incoming() -> list[str]:
    return morsel_command("git_resolve", resolutions=[{"path": ".", "take": "incoming"}])


def has_incoming(folder: Path) -> bool:
    return not git(folder, "diff", "topic") and not git(folder, "ls-files", "--unmerged")


def resolve(folder: Path, _: int) -> Contestant:
    def prepare() -> list[str]:
        start_merge(folder)
        return take_incoming()

    return afresh(folder, prepare, lambda: has_incoming(folder))


def in_conflicts() -> list[Comparison]:
    sizes = {count: fixtures.many_conflicts(count) for count in [200, 2_000]}
    return compare(sizes, "conflicts", {"`git_list_conflicts`": list_conflicts, "`git_resolve`": resolve})
