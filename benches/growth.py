"""What ten times the hunks, the files, the definitions or the file size costs in time."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import fixtures
from programs import git, output
from results import Comparison, expect
from servers import MORSEL_ID, UNLIMITED, morsel_command
from time_files import last_lines
from turns import Contestant, process, race, timed

TARGET = 12
PAGE_LINES = 500
FILE_COUNTS = [3_000, 30_000]

Work = Callable[[Path, int], Contestant]


def compare(sizes: dict[int, Path], unit: str, works: dict[str, Work]) -> list[Comparison]:
    comparisons = []
    for name, work in works.items():
        small, large = race(*(work(folder, size) for size, folder in sizes.items()))
        span = " to ".join(f"{size:,}" for size in sizes)
        comparisons.append(Comparison(f"{span} {unit}: {name}", large, small, TARGET))
        for folder in sizes.values():
            fixtures.reset(folder)
    return comparisons


def reading(folder: Path, tool: str, *wanted: str, **arguments: object) -> Contestant:
    """A call whose reply must match every regex that is `wanted`."""

    def check(reply: str) -> None:
        for pattern in wanted:
            expect(re.search(pattern, reply), f"the reply lacks {pattern}")

    return process("morsel", folder, morsel_command(tool, **arguments), check)


def writing(folder: Path, command: Callable[[], list[str]], changed_lines: int, *compared: str) -> Contestant:
    """A call after which `git diff` with `compared` has so many changed lines."""

    def check(_: str) -> None:
        stat = f" {changed_lines} insertions?\\(\\+\\), {changed_lines} deletion"
        expect(re.search(stat, git(folder, "diff", "--shortstat", *compared)), "writes something else")

    def attempt() -> float:
        fixtures.reset(folder)
        return timed(folder, command(), check)

    return Contestant("morsel", attempt)


def stage_first(folder: Path) -> Contestant:
    def command() -> list[str]:
        ids = MORSEL_ID.findall(output(folder, *morsel_command("git_list_patches")))
        return morsel_command("git_stage_patch", ids=ids[:1])

    return writing(folder, command, 1, "--cached")


def middle_page(repository: Path) -> Contestant:
    lines = git(repository, "diff").split("\n")
    start = len(lines) // 2
    end = start + PAGE_LINES - 1
    page = "\n".join([f"... (starting from line #{start}) ...", *lines[start - 1 : end], "... (truncated"])
    command = morsel_command("git_diff_file", start_line=start, end_line=end)
    return process("morsel", repository, command, lambda reply: expect(page in reply, "is not git's page"))


def checkpoint(folder: Path, _: int) -> Contestant:
    def check(_: str) -> None:
        since = output(folder, *morsel_command("git_diff_file", since="before"))
        expect("checked" not in since, "does not record the edits")

    return process("morsel", folder, morsel_command("git_checkpoint", name="before"), check)


def changing(edits_in: Callable[[int], int]) -> dict[str, Work]:
    """The work on a change that has one edited line for each of its patches."""
    stage_all = partial(morsel_command, "git_stage_patch", paths=["."])
    commit_all = partial(morsel_command, "git_commit", paths=["."], message="Check the values")
    return {
        "`git_list_patches`": lambda folder, size: reading(
            folder, "git_list_patches", rf"\A{edits_in(size)} ", "checked"
        ),
        "stage one patch": lambda folder, _: stage_first(folder),
        "stage all": lambda folder, size: writing(folder, stage_all, edits_in(size), "--cached"),
        "commit all": lambda folder, size: writing(folder, commit_all, edits_in(size), "start", "HEAD"),
        "a page of the diff": lambda folder, _: middle_page(folder),
    }


def in_hunks() -> list[Comparison]:
    works = changing(lambda size: size) | {
        "`git_diff`": lambda folder, size: reading(folder, "git_diff", rf"checked {size} times, in uses only .*; 0 "),
    }
    return compare({count: fixtures.many_hunks(count) for count in [2_000, 20_000]}, "hunks", works)


def in_files() -> list[Comparison]:
    works = changing(lambda size: size // 10) | {
        # The list of files fills the page, so nothing is folded.
        "`git_diff`": lambda folder, size: reading(folder, "git_diff", rf"\+{size // 10} -{size // 10}\b"),
        "`git_status`": lambda folder, size: reading(folder, "git_status", rf"\b{size // 10}\b"),
        "`grep_files`": lambda folder, size: reading(
            folder, "grep_files", fixtures.task_path(size - 1), pattern=rf"def task_{size - 1}\("
        ),
        "`list_files`": lambda folder, size: reading(folder, "list_files", rf"\b{size}\b"),
        "the map": lambda folder, size: reading(folder, "list_code_definition_names", rf"\b{size}\b", "task_"),
        "`find_code`": lambda folder, _: reading(folder, "find_code", r"task_\d*0\b", query="checked value"),
        "`find_references`": lambda folder, size: reading(
            folder, "find_references", fixtures.task_path(size - 1), symbol=f"task_{size - 1}"
        ),
        "`read_file` by name alone": lambda folder, size: reading(
            folder, "read_file", rf"plain\(value, {size - 1}\)", symbol=f"task_{size - 1}"
        ),
        "`read_file` with `related`": lambda folder, size: reading(
            folder, "read_file", rf"plain\(value, {size - 1}\)", symbol=f"task_{size - 1}", related=True
        ),
        "`git_checkpoint`": checkpoint,
        "`git_diff` with `since`": lambda folder, size: reading(
            folder, "git_diff", rf"\+{size // 10} -{size // 10}\b", since="main"
        ),
    }
    return compare({count: fixtures.many_files(count) for count in FILE_COUNTS}, "files", works)


def in_moves() -> list[Comparison]:
    """The overview looks up no definitions in a file above 1 MiB, which bounds the sizes."""

    def overview(folder: Path, size: int) -> Contestant:
        return reading(folder, "git_diff", "Moved tasks.py → moved.py", revision="HEAD")

    return compare(
        {count: fixtures.many_moves(count) for count in [400, 4_000]},
        "definitions",
        {"`git_diff` of a move": overview},
    )


def in_file_size() -> list[Comparison]:
    source = (fixtures.new_release() / fixtures.MEDIUM_FILE).read_text()
    lines, classes = source.count("\n"), len(re.findall("^class ", source, re.MULTILINE))
    copies_in = {1: 10, 10: 100}
    works: dict[str, Work] = {
        "`read_file` with outline": lambda folder, size: reading(
            folder, "read_file", f"of {lines * copies_in[size]} lines. Code definitions", path="module.py"
        ),
        "outline": lambda folder, size: reading(
            folder,
            "list_code_definition_names",
            f"-{lines * copies_in[size]} .*TabularInline",
            path="module.py",
            max_tokens=UNLIMITED,
        ),
        "`grep_files`": lambda folder, size: reading(
            folder,
            "grep_files",
            rf"(?s)\A(?>.*?\n\d+:class ){{{classes * copies_in[size]}}}",
            pattern="^class ",
            max_tokens=UNLIMITED,
        ),
    }
    modules = {size: fixtures.long_module(copies) for size, copies in copies_in.items()}
    logs = {size: fixtures.log(size)[0] for size in [40, 400]}
    on_logs: dict[str, Work] = {
        "the last lines": lambda _, size: last_lines(*fixtures.log(size)),
        "its shape": lambda folder, size: reading(folder, "read_file", f"{size * 10_000} lines", path="server.log"),
    }
    return compare(modules, "MB of Python", works) + compare(logs, "MB of log", on_logs)
