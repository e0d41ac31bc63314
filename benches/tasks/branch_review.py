"""Review a branch: its commits, and every line that it and the uncommitted work change against a main that moved on."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fixtures
from oracles import Hunk, spread, unseen
from programs import git
from results import Comparison, expect

from tasks.branches import Commit, State, edited_files, start_jj, topic_commits
from tasks.play import Case, compare
from tasks.transcripts import Transcript

NEW_FILE = "django/utils/choices.py"


def is_told(hunk: Hunk, reply: str) -> bool:
    """Whether a reply shows the hunk, or says all that it does: a replacement, or a change of layout."""
    old, new = ("".join(side) for side in [hunk.removed, hunk.added])
    for before, after in re.findall(r"^Replaced (\S+) → (\S+)", reply, re.MULTILINE):
        old = old.replace(before, after)
    if "layout" in reply.lower():
        old, new = (re.sub(r"[\s,]", "", side) for side in [old, new])
    return not unseen(hunk.lines, reply) or old == new


@dataclass(frozen=True)
class Branch(Case):
    state: State
    staged: str

    @property
    def statement(self) -> str:
        return "Review this branch and its uncommitted work against main."

    def prepare(self, scratch: Path) -> Path:
        folder = self.state.build(scratch)
        git(folder, "add", self.staged)
        return folder

    def unseen_files(self, transcript: Transcript) -> list[str]:
        return sorted({hunk.path for hunk in self.state.work if not is_told(hunk, transcript.seen)})

    def check(self, transcript: Transcript) -> None:
        expect(all(each.subject in transcript.seen for each in self.state.branches["topic"]), "leaves out a commit")
        expect(not self.unseen_files(transcript), "leaves out a changed line")
        expect(self.state.branches["main"][0].hunks[0].path not in transcript.seen, "mixes in a change of main's")


def branch() -> Branch:
    *files, on_main, staged, unstaged = spread(edited_files(), 13)
    untracked = Hunk(NEW_FILE, 0, added=(fixtures.new_release() / NEW_FILE).read_text().splitlines())
    branches = {"main": [Commit("Upgrade to 5.0", on_main)], "topic": topic_commits(files)}
    return Branch(State(branches, [*staged, *unstaged, untracked]), staged[0].path)


def with_morsel(transcript: Transcript, case: Branch) -> None:
    """Opens the files that the overview names and does not show whole."""
    overview = transcript.paged("morsel log main..", "morsel show --since main")
    if paths := [path for path in case.unseen_files(transcript) if path in overview]:
        transcript.paged(f"morsel diff --since main {' '.join(paths)}")


def with_git(transcript: Transcript, _: Branch, *, options: str = "") -> None:
    untracked = "git ls-files -o --exclude-standard | xargs -r tail -vn+1"
    transcript.shell("git log --oneline main..", f"git diff {options}--merge-base main", untracked)


def with_jj(transcript: Transcript, _: Branch) -> None:
    start_jj(transcript)
    transcript.shell("jj log -G -r main..@", "jj diff --git --context 0 -r main..@")


def branch_review() -> list[Comparison]:
    return compare(
        "review a branch",
        [branch()],
        {
            "morsel": [with_morsel],
            "`git diff -U0`": [partial(with_git, options="-U0 ")],
            "git, with its usual context": [with_git],
            "jj": [with_jj],
        },
    )
