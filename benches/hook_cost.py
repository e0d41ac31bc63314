"""What the hooks cost: the time of each beside `git status`, and the size of the store after many steps."""

import json
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import fixtures
from harness import Json
from programs import git, output
from results import Comparison, Entry, expect
from turns import Contestant, race

DIRTY_FILES = 20
STEPS = 10_000
# The limit in docs/limits.md: the earlier versions of files, and the log.
STORE_LIMIT_MIB = 256 + 4


def repository(files: int) -> Path:
    """`files` files, of which a few are edited."""

    def fill(folder: Path) -> None:
        texts = {fixtures.task_path(number): fixtures.function(number, edited=False) for number in range(files)}
        fixtures.import_commits(folder, "main", [texts])
        git(folder, "checkout", "--quiet", "--force", "main")

    folder = fixtures.repository(f"hooks-{files}", fill)
    fixtures.restore(folder)
    for number in range(DIRTY_FILES):
        (folder / fixtures.task_path(number)).write_text(fixtures.function(number, edited=True))
    return folder


def seconds(folder: Path, *command: str, stdin: bytes | None = None) -> tuple[float, str]:
    start = time.perf_counter()
    printed = output(folder, *command, stdin=stdin)
    return time.perf_counter() - start, printed


def step(folder: Path, number: int, work: Callable[[], object]) -> dict[str, float]:
    """One shell step of Claude Code's. Gives the seconds of each hook."""
    event = {"session_id": "bench", "cwd": str(folder), "tool_use_id": str(number), "tool_name": "Bash"}
    sent = json.dumps(event | {"tool_input": {"command": "./edit"}}).encode()
    before, printed_before = seconds(folder, "morsel", "before-tool", "claude-code", stdin=sent)
    work()
    after, printed_after = seconds(folder, "morsel", "after-tool", "claude-code", stdin=sent)
    expect(not printed_before + printed_after, "prints something")
    return {"before-tool": before, "after-tool": after}


def own_patches(folder: Path) -> list[Json]:
    arguments = json.dumps({"since": "start"})
    reply = output(folder, "morsel", "call", "git_list_patches", arguments, "--json", "--conversation", "bench")
    patches: list[Json] = json.loads(reply)["patches"]
    return patches


def time_on(files: int) -> list[Comparison]:
    folder, numbers, edited = repository(files), count(), fixtures.task_path(DIRTY_FILES)

    def hook(name: str) -> Contestant:
        def attempt() -> float:
            number = next(numbers)
            return step(folder, number, lambda: (folder / edited).write_text(f"step = {number}\n"))[name]

        return Contestant("morsel", attempt)

    # A conversation's first step also takes its `start`.
    step(folder, next(numbers), lambda: None)
    status = Contestant("`git status`", lambda: seconds(folder, "git", "status")[0])
    before, after, baseline = race(hook("before-tool"), hook("after-tool"), status)
    expect({patch["path"] for patch in own_patches(folder)} == {edited}, "does not know whose the lines are")
    return [
        Comparison(f"`before-tool`, {files:,} files", before, baseline, 2),
        Comparison(f"`after-tool`, {files:,} files", after, baseline, 2),
    ]


def hook_times() -> list[Comparison]:
    return time_on(3_000) + time_on(100_000)


def store_size() -> list[Comparison]:
    """Each step gives a file of 40 KB a new last line, so that the versions come to 400 MB."""
    folder, largest = repository(DIRTY_FILES), 0
    edited, text = folder / fixtures.task_path(0), "".join(f"line_{number:05} = None\n" for number in range(2_200))
    for number in range(STEPS):
        step(folder, number, partial(edited.write_text, f"{text}step = {number}\n"))
        if number % 50 == 0:
            stored = (folder / ".git/morsel").rglob("*")
            largest = max(largest, sum(path.stat().st_size for path in stored if path.is_file()))
    last_lines = [patch["lines"][-1]["text"] for patch in own_patches(folder)]
    expect(f"step = {STEPS - 1}" in last_lines, "does not know whose the last line is")
    limit = Entry("the limit", STORE_LIMIT_MIB, is_contestant=False)
    return [Comparison(f"the store at its largest in {STEPS:,} steps, MiB", Entry("morsel", largest / 2**20), limit, 1)]
