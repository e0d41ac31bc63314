"""What ten times the input costs the tools that look back or take back, and the hooks."""

import json
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

import fixtures
import hook_cost
from growth import FILE_COUNTS, Work, compare, reading
from growth_history import afresh
from programs import git, output
from results import Comparison, expect
from servers import MORSEL_ID, UNLIMITED, morsel_command
from turns import Contestant


def changed_files(folder: Path, *compared: str) -> int:
    return git(folder, "diff", "--name-only", *compared).count("\n")


def edit_every_tenth(folder: Path, files: int) -> None:
    for number in range(0, files, 10):
        (folder / fixtures.task_path(number)).write_text(fixtures.function(number, edited=True))


def after(prepare: Callable[[Path], object], command: list[str], *, left_edited: bool) -> Work:
    """`command` on a change to every tenth file, once `prepare` has run. It must leave nothing staged."""

    def work(folder: Path, size: int) -> Contestant:
        def begin() -> list[str]:
            edit_every_tenth(folder, size)
            prepare(folder)
            return command

        def is_right() -> bool:
            return changed_files(folder) == left_edited * size // 10 and not changed_files(folder, "--cached")

        return afresh(folder, begin, is_right)

    return work


def stage_a_line(folder: Path, size: int) -> Contestant:
    def begin() -> list[str]:
        edit_every_tenth(folder, size)
        first = MORSEL_ID.findall(output(folder, *morsel_command("git_list_patches")))[0]
        return morsel_command("git_stage_patch_lines", patch_id=first, lines=[1])

    return afresh(folder, begin, lambda: git(folder, "diff", "--cached", "--numstat").split()[:2] == ["1", "0"])


def in_taking_back() -> list[Comparison]:
    discard = morsel_command("git_discard", paths=["."])
    works: dict[str, Work] = {
        "`git_stage_patch_lines`": stage_a_line,
        "`git_unstage`": after(
            lambda folder: git(folder, "add", "--update"), morsel_command("git_unstage", paths=["."]), left_edited=True
        ),
        "`git_discard`": after(lambda _: None, discard, left_edited=False),
        "`git_undo`": after(lambda folder: output(folder, *discard), morsel_command("git_undo"), left_edited=True),
        "`git_restore`": after(
            lambda _: None, morsel_command("git_restore", source="HEAD", paths=["."]), left_edited=False
        ),
    }
    return compare({files: hook_cost.repository(files) for files in [300, 3_000]}, "files", works)


def merge(folder: Path, _: int) -> Contestant:
    """The branch is put at `main`, and merges what it was."""

    def begin() -> list[str]:
        git(folder, "reset", "--quiet", "--hard", "main")
        return morsel_command("git_rewrite", merge="start")

    return afresh(folder, begin, lambda: git(folder, "diff", "--name-only", "start") == "notes.txt\n")


def in_history() -> list[Comparison]:
    def revert(folder: Path, _: int) -> Contestant:
        command = morsel_command("git_rewrite", revert=["fork..HEAD"])
        return afresh(folder, lambda: command, lambda: not changed_files(folder, "fork"))

    works: dict[str, Work] = {
        "`git_log`": lambda folder, size: reading(
            folder, "git_log", rf"Step {size - 1}\b", r"Step 0\b", count=size, stat=True, max_tokens=UNLIMITED
        ),
        "`git_blame`": lambda folder, _: reading(folder, "git_blame", r"Step 9\b", path=fixtures.task_path(0)),
        "`git_diff_commit`": lambda folder, size: reading(
            folder, "git_diff_commit", rf"checked\(value, {size - 1}\)", revision="fork..HEAD", pattern=f", {size - 1}"
        ),
        "merge": merge,
        "revert them": revert,
    }
    return compare({commits: fixtures.many_commits(commits) for commits in [30, 300]}, "commits", works)


def in_hooks() -> list[Comparison]:
    numbers = count()

    def around_tool(hook: str) -> Work:
        def work(folder: Path, _: int) -> Contestant:
            edited = fixtures.task_path(hook_cost.DIRTY_FILES)

            def attempt() -> float:
                number = next(numbers)
                seconds = hook_cost.step(folder, number, lambda: (folder / edited).write_text(f"step = {number}\n"))
                return seconds[hook]

            # A conversation's first step also takes its `start`, and the first round does not count.
            return Contestant("morsel", attempt)

        return work

    def session_start(folder: Path, _: int) -> Contestant:
        def attempt() -> float:
            name = f"bench-{next(numbers)}"
            event = json.dumps({"session_id": name, "cwd": str(folder), "source": "startup"}).encode()
            seconds, _ = hook_cost.seconds(folder, "morsel", "session-start", "claude-code", stdin=event)
            diff = morsel_command("git_diff_file", since="checkpoint:start")
            since = output(folder, *diff, "--conversation", name)
            expect(not re.search(r"^\+", since, re.MULTILINE), "does not record the start")
            return seconds

        return Contestant("morsel", attempt)

    works: dict[str, Work] = {
        "`session-start`": session_start,
        "`before-tool`": around_tool("before-tool"),
        "`after-tool`": around_tool("after-tool"),
    }
    return compare({files: hook_cost.repository(files) for files in FILE_COUNTS}, "files", works)
