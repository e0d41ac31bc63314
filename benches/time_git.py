"""The time of listing and staging in a change of about 700 files, and of a long rebase."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

import fixtures
from growth_history import afresh
from harness import Json
from oracles import Hunk, apply, hunks, parse_hunks
from programs import git, output
from results import Comparison, expect
from servers import MORSEL_ID, SURGEON_ID, UNLIMITED, morsel_command, morsel_json
from turns import Contestant, process, race, timed


def as_hunk(patch: Json) -> Hunk:
    removed, added = ([line["text"] for line in patch["lines"] if line["op"] == op] for op in "-+")
    return Hunk(patch["path"], patch["old_start"] - bool(removed), removed, added)


def check_rebuilds(repository: Path, edits: list[Hunk]) -> None:
    """The hunks turn the old release into the new, in every file that both have as text."""
    by_path = {path: list(own) for path, own in groupby(edits, lambda hunk: hunk.path)}
    for path in {hunk.path for hunk in hunks(repository, "--diff-filter=M")}:
        old, new = ((top / path).read_bytes().decode() for top in [fixtures.old_release(), repository])
        rebuilt = apply(old, by_path.get(path, [])) or ""
        expect(rebuilt.rstrip("\n") == new.rstrip("\n"), f"its hunks do not give {path}")


def list_patches() -> list[Comparison]:
    repository = fixtures.upgrade()
    edited = {hunk.path for hunk in hunks(repository, "--diff-filter=M")}

    @cache
    def right_ids() -> list[str]:
        patches = morsel_json(repository, "git_list_patches", max_tokens=UNLIMITED)["patches"]
        check_rebuilds(repository, [as_hunk(patch) for patch in patches if patch["kind"] == "text"])
        changed = git(repository, "ls-files", "--modified", "--others").split()
        expect({patch["path"] for patch in patches} == set(changed), "lists other files than git does")
        return [patch["id"] for patch in patches]

    def check_all_ids(reply: str) -> None:
        expect([id[:7] for id in MORSEL_ID.findall(reply)] == [id[:7] for id in right_ids()], "lacks patches")

    @cache
    def check_diff(reply: str) -> None:
        check_rebuilds(repository, parse_hunks(reply))

    def check_files(reply: str) -> None:
        expect(edited <= set(re.findall(r"django/\S+", reply)) and SURGEON_ID.search(reply), "lacks files")

    ours, baseline, *others = race(
        process("morsel", repository, morsel_command("git_list_patches", max_tokens=UNLIMITED), check_all_ids),
        process("`git diff -U0`", repository, ["git", "diff", "-U0"], check_diff),
        process("git-surgeon", repository, ["git-surgeon", "hunks", "--full"], check_files),
    )
    return [Comparison("`git_list_patches`, the whole listing", ours, baseline, 2, others)]


def stage_one() -> list[Comparison]:
    repository = fixtures.upgrade()
    paths = git(repository, "diff", "--name-only", "--diff-filter=M", "*.py").split()
    path = next(path for path in paths[len(paths) // 2 :] if fixtures.separate_hunks(repository, path) >= 2)
    first_hunk = hunks(repository, "--", path)[0]

    def check(_: str) -> None:
        expect(hunks(repository, "--cached") == [first_hunk], "stages something else")

    def stager(name: str, listing: list[str], id_in: re.Pattern[str], stage: Callable[[str], list[str]]) -> Contestant:
        def attempt() -> float:
            git(repository, "reset", "--quiet")
            ids = id_in.findall(output(repository, *listing))
            expect(ids, "lists no ID")
            return timed(repository, stage(ids[0]), check)

        return Contestant(name, attempt)

    ours, baseline, *others = race(
        stager(
            "morsel",
            morsel_command("git_list_patches", files=[path]),
            MORSEL_ID,
            lambda id: morsel_command("git_stage_patch", ids=[id]),
        ),
        stager(
            "git-surgeon", ["git-surgeon", "hunks", "--file", path], SURGEON_ID, lambda id: ["git-surgeon", "stage", id]
        ),
    )
    fixtures.reset(repository)
    return [Comparison("stage one patch by its ID", ours, baseline, 0.5, others)]


def long_rebase() -> list[Comparison]:
    def compare(work: str, folder: Path) -> Comparison:
        def trees() -> str:
            return git(folder, "log", "--format=%T %s", "main..")

        rebase = ["git", "rebase", "--quiet", "main"]
        fixtures.restore(folder)
        output(folder, *rebase)
        right = trees()
        ours, baseline = race(
            afresh(folder, lambda: morsel_command("git_rewrite", onto="main"), lambda: trees() == right),
            replace(afresh(folder, lambda: rebase, lambda: trees() == right), name="`git rebase`"),
        )
        return Comparison(f"rebase 100 commits {work}", ours, baseline, 1.5)

    return [
        compare("onto a change to another file", fixtures.many_commits(100)),
        compare("onto a change to the same files", fixtures.many_commits(100, same_files=True)),
    ]
