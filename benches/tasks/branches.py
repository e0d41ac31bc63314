"""Builds branches from the real hunks of a Django upgrade, and checks what a contestant has made of them.

Everything is a list of hunks on the old release. A hunk replaces an earlier one at the same place, which is how a fix,
a rival edit and a resolution are said.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import fixtures
from oracles import Hunk, apply, hunks, unseen
from programs import git, output
from results import expect

from tasks.play import Case
from tasks.transcripts import Transcript

PACKAGES = [f"django/{name}" for name in ["core", "db", "forms", "http", "template", "utils", "views"]]
MOST_CHANGED_LINES = 60


@cache
def base() -> Path:
    def fill(folder: Path) -> None:
        for package in PACKAGES:
            shutil.copytree(fixtures.old_release() / package, folder / package)
        fixtures.commit(folder, "Import Django 4.2")

    return fixtures.repository("packages", fill)


def copy_of(source: Path, scratch: Path) -> Path:
    folder = scratch / "repository"
    shutil.copytree(source, folder)
    # To jj, a tag makes a commit immutable.
    git(folder, "tag", "--delete", "start")
    git(folder, "reset", "--quiet", "--refresh")
    return folder


@cache
def edited_files() -> list[list[Hunk]]:
    """The hunks of each file that has several, all apart, in the order of the paths."""
    source = fixtures.upgrade()
    paths = git(source, "diff", "--name-only", "--diff-filter=M", "--", *(f"{each}/*.py" for each in PACKAGES)).split()
    files = [hunks(source, "--", path) for path in paths if fixtures.separate_hunks(source, path) >= 2]
    return [own for own in files if len(lines_of(own)) <= MOST_CHANGED_LINES]


def lines_of(some: Sequence[Hunk]) -> list[str]:
    return [line for hunk in some for line in hunk.lines]


def remarked(hunk: Hunk, lines: list[str], remark: str) -> Hunk:
    """A hunk that puts these lines in the same place, each with a comment."""
    return replace(hunk, added=[f"{line}  # {remark}" if line else line for line in lines])


def texts(applied: Sequence[Hunk]) -> dict[str, str]:
    latest = {(hunk.path, hunk.position): hunk for hunk in applied}
    found = {}
    for path in {hunk.path for hunk in applied}:
        own = [hunk for place, hunk in sorted(latest.items()) if place[0] == path]
        old = fixtures.old_release() / path
        text = apply(old.read_text() if old.exists() else "", own)
        assert text is not None
        found[path] = text
    return found


def write(folder: Path, applied: Sequence[Hunk]) -> None:
    for path, text in texts(applied).items():
        (folder / path).write_text(text)


@dataclass(frozen=True)
class Commit:
    subject: str
    hunks: list[Hunk]


def hunks_of(commits: Sequence[Commit]) -> list[Hunk]:
    return [hunk for commit in commits for hunk in commit.hunks]


@dataclass(frozen=True)
class State:
    """Each branch with all its commits after the import, along first parents. The last branch is checked out."""

    branches: dict[str, list[Commit]]
    uncommitted: list[Hunk] = field(default_factory=list)

    @property
    def current(self) -> str:
        return list(self.branches)[-1]

    @property
    def work(self) -> list[Hunk]:
        return hunks_of(self.branches[self.current]) + self.uncommitted

    def build(self, scratch: Path) -> Path:
        folder = copy_of(base(), scratch)
        root = git(folder, "rev-parse", "HEAD").strip()
        for branch, commits in self.branches.items():
            # Dates are fixed, so the commits that two branches share come out the same.
            git(folder, "checkout", "--quiet", "-B", branch, root)
            for count, commit in enumerate(commits, 1):
                write(folder, hunks_of(commits[:count]))
                fixtures.commit(folder, commit.subject)
        write(folder, self.work)
        return folder

    def check(self, folder: Path) -> None:
        for branch, commits in self.branches.items():
            log = git(folder, "log", "--reverse", "--first-parent", "--format=%H %s", branch, "--").splitlines()
            shas, subjects = zip(*(line.split(" ", 1) for line in log), strict=True)
            expect(list(subjects[1:]) == [each.subject for each in commits], f"{branch} has other commits")
            for count, sha in enumerate(shas[1:], 1):
                paths = git(folder, "diff", "--name-only", shas[0], sha).split()
                found = {path: git(folder, "show", f"{sha}:{path}") for path in paths}
                expect(found == texts(hunks_of(commits[:count])), f"a commit of {branch} holds something else")
        paths = git(folder, "diff", "--name-only", shas[0]).split() + git(folder, "ls-files", "-o", "django").split()
        expect({path: (folder / path).read_text() for path in paths} == texts(self.work), "the work tree is wrong")
        expect(git(folder, "rev-parse", "HEAD").strip() == shas[-1], "ends on another commit")
        # jj has no current branch.
        is_on_branch = git(folder, "branch", "--show-current").strip() == self.current
        expect(is_on_branch or (folder / ".jj").exists(), "ends on another branch")
        for branch, commits in self.branches.items():
            if commits == self.branches[self.current][: len(commits)]:
                expect(not git(folder, "rev-list", f"HEAD..{branch}"), f"{branch} is no longer below the work")


@dataclass(frozen=True)
class Change(Case):
    """From one state to another."""

    request: str
    before: State
    after: State
    # What the agent must have seen in order to choose.
    must_see: list[str]

    @property
    def statement(self) -> str:
        return self.request

    def prepare(self, scratch: Path) -> Path:
        return self.before.build(scratch)

    def check(self, transcript: Transcript) -> None:
        self.after.check(transcript.folder)
        expect(not unseen(self.must_see, transcript.seen), "chooses without having seen everything")


def topic_commits(files: Sequence[list[Hunk]]) -> list[Commit]:
    """Two files to a commit."""
    subjects = ["Drop old checks", "Add async paths", "Tidy the imports", "Rename the options", "Mend the defaults"]
    return [Commit(subject, files[2 * index] + files[2 * index + 1]) for index, subject in enumerate(subjects)]


def start_jj(transcript: Transcript) -> None:
    """Not counted: its user has done this long before."""
    output(transcript.folder, "jj", "git", "init", "--colocate")
