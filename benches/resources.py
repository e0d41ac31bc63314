"""What must not grow at all: the git processes of a call, and the memory of a server."""

import os
import shlex
import tempfile
from pathlib import Path

import fixtures
from growth_history import has_incoming, start_merge, take_incoming
from harness import Json
from oracles import symbols, unseen
from programs import ENVIRONMENT, git, locate, output
from results import Comparison, Entry, Wrong, expect
from servers import MORSEL_ID, Server, morsel_command, serve

CALLS = 2_000
MOST_PROCESSES = {"git_stage_patch": 8, "git_commit": 15, "git_resolve": 30}
EVERYTHING: Json = {"paths": ["."]}

# Each call finds the repository as the one before it left it, and leaves so many of its edits staged and unstaged.
SEQUENCE: list[tuple[str, Json, tuple[bool, bool]]] = [
    ("git_status", {}, (False, True)),
    ("git_diff", {}, (False, True)),
    ("git_diff_file", {}, (False, True)),
    ("git_list_patches", {}, (False, True)),
    ("git_discard", EVERYTHING, (False, False)),
    ("git_undo", {}, (False, True)),
    ("git_stage_patch", EVERYTHING, (True, False)),
    ("git_unstage", EVERYTHING, (False, True)),
    ("git_commit", EVERYTHING | {"message": "Check the values"}, (False, False)),
    ("git_show", {"revision": "HEAD"}, (False, False)),
]


def counted(folder: Path, command: list[str]) -> int:
    """A `git` that comes first on the path notes each start. Git finds its own helpers elsewhere."""
    with tempfile.TemporaryDirectory() as scratch:
        shim, starts = (Path(scratch) / name for name in ["git", "starts"])
        shim.write_text(f'#!/bin/sh\necho >>{shlex.quote(str(starts))}\nexec {shlex.quote(locate("git"))} "$@"\n')
        shim.chmod(0o755)
        expect(output(folder, *command, path=scratch + os.pathsep + ENVIRONMENT["PATH"]), "gives no reply")
        return len(starts.read_text())


def count_processes(files: int) -> list[Entry]:
    entries = []
    with tempfile.TemporaryDirectory() as scratch:
        # A copy, since a run that ends between the discard and its undo would spoil the work tree.
        folder = Path(scratch) / "repository"
        output(Path(scratch), "cp", "-a", str(fixtures.many_files(files)), str(folder))
        fixtures.reset(folder)
        for tool, arguments, (staged, unstaged) in SEQUENCE:
            try:
                starts = counted(folder, morsel_command(tool, **arguments))
                counts = [git(folder, "diff", "--name-only", *side).count("\n") for side in [["--cached"], []]]
                expect(counts == [staged * files // 10, unstaged * files // 10], "leaves the wrong state")
                entries.append(Entry("morsel", starts))
            except Wrong as wrong:
                entries.append(Entry("morsel", fault=str(wrong)))
    return entries


def count_to_settle(files: int) -> Entry:
    """Each file has ten conflicts."""
    folder = fixtures.many_conflicts(10 * files)
    fixtures.restore(folder)
    start_merge(folder)
    try:
        starts = counted(folder, take_incoming())
        expect(has_incoming(folder), "leaves the wrong state")
        return Entry("morsel", starts)
    except Wrong as wrong:
        return Entry("morsel", fault=str(wrong))
    finally:
        fixtures.restore(folder)


def compare_counts(tool: str, few: Entry, many: Entry) -> Comparison:
    most = MOST_PROCESSES.get(tool)
    misses = [f"more than {most}"] if most and max(few.value or 0, many.value or 0) > most else []
    return Comparison(f"`{tool}`" + (f", at most {most}" if most else ""), many, few, 1, misses=misses)


def settling() -> list[Comparison]:
    return [compare_counts("git_resolve", count_to_settle(10), count_to_settle(1_000))]


def processes() -> list[Comparison]:
    counts = zip(SEQUENCE, count_processes(100), count_processes(10_000), strict=True)
    return [compare_counts(tool, few, many) for (tool, *_), few, many in counts]


def resident_mebibytes(server: Server) -> float:
    return int(output(Path.cwd(), "ps", "-o", "rss=", "-p", str(server.pid))) / 1024


def exercise(server: Server, repository: Path, path: str) -> None:
    """Ten calls about one changed file."""
    source = (repository / path).read_text()
    lines, last = source.split("\n"), symbols(source)[-1]
    file: Json = {"path": path}
    within: Json = {"paths": [path]}

    def call(tool: str, arguments: Json, *wanted: str) -> str:
        reply = server.call(tool, arguments)
        expect(not unseen(wanted, reply), f"{tool} gives a wrong reply")
        return reply

    call("read_file", file, *lines[:10])
    call("read_file", file | {"symbol": last.qualified}, *last.lines)
    call("read_file", file | {"start_line": last.start, "end_line": last.end}, *last.lines)
    call("list_code_definition_names", file, last.qualified.partition(".")[0])
    call("grep_files", within | {"pattern": last.name}, last.lines[0])
    call("list_files", {"path": str(Path(path).parent), "depth": 1}, Path(path).name)
    call("git_diff", within, path)
    ids = MORSEL_ID.findall(call("git_list_patches", within, path))[:1]
    call("git_stage_patch", {"ids": ids})
    call("git_unstage", {"ids": ids})


def memory() -> list[Comparison]:
    repository, work = fixtures.upgrade(), f"a server after {CALLS:,} calls of 8 tools, MiB"
    changed = git(repository, "diff", "--name-only", "--diff-filter=M", "*.py").split()
    paths = [path for path in changed if symbols((repository / path).read_text())]
    sizes: dict[int, Entry] = {}
    try:
        with serve(repository, "morsel", "mcp") as server:
            for number in range(CALLS // 10):
                exercise(server, repository, paths[number % len(paths)])
                if (calls := 10 * (number + 1)) in (CALLS // 2, CALLS):
                    sizes[calls] = Entry(
                        "morsel" if calls == CALLS else f"after {calls:,} calls", resident_mebibytes(server)
                    )
        expect(not git(repository, "diff", "--cached"), "leaves something staged")
    except Wrong as wrong:
        return [Comparison(work, Entry("morsel", fault=str(wrong)), Entry("halfway"), 1.1)]
    finally:
        fixtures.reset(repository)
    return [Comparison(work, sizes[CALLS], sizes[CALLS // 2], 1.1)]
