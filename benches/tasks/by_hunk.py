"""The tasks that choose hunks: split a change, commit part of the work on a new branch, and split a commit.

jj takes no part: it chooses hunks only in an editor.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from oracles import Hunk, spread
from results import Comparison, expect
from servers import MORSEL_ID, SURGEON_ID

from tasks.branches import Change, Commit, State, edited_files, lines_of, topic_commits
from tasks.history import editing, revision_of
from tasks.play import compare
from tasks.transcripts import Transcript

MIXED_HUNKS = 40
MESSAGES = ["Fix the checks", "Drop old code", "Add the new options", "Tidy the rest"]
NEW_BRANCH = "fix"
SHORT_ID = 7


@dataclass(frozen=True)
class Choice(Change):
    # In git's order, in which every contestant lists them.
    listed: list[Hunk]
    wanted: list[Commit]

    def dealt(self, pattern: re.Pattern[str], reply: str) -> list[tuple[str, str]]:
        """Each message, with the IDs that a listing gives its hunks."""
        ids = [each[:SHORT_ID] for each in pattern.findall(reply)]
        expect(len(ids) == len(self.listed), f"lists {len(ids)} hunks of {len(self.listed)}")
        return [(each.subject, " ".join(ids[self.listed.index(hunk)] for hunk in each.hunks)) for each in self.wanted]

    def answering(self) -> list[str]:
        """Commands that answer the prompts of `git add -p` unseen, by counting hunks."""
        commands: list[str] = []
        left = self.listed
        for commit in self.wanted:
            if commit.hunks == left:
                return [*commands, f'git commit -qam "{commit.subject}"']
            answers = " ".join("y" if hunk in commit.hunks else "n" for hunk in left)
            commands += [f"printf '%s\\n' {answers} | git add -p >/dev/null", f'git commit -qm "{commit.subject}"']
            left = [hunk for hunk in left if hunk not in commit.hunks]
        return commands


def joined(files: Sequence[list[Hunk]]) -> list[Hunk]:
    return [hunk for own in files for hunk in own]


def surgeon_listing(transcript: Transcript, case: Choice, options: str = "") -> list[tuple[str, str]]:
    return case.dealt(SURGEON_ID, transcript.shell(f"git-surgeon hunks --full {options}".strip()))


def split_change() -> list[Comparison]:
    listed = joined(edited_files())[:MIXED_HUNKS]
    wanted = [Commit(message, listed[index :: len(MESSAGES)]) for index, message in enumerate(MESSAGES)]
    request = f"Commit the changes as {MESSAGES}."
    case = Choice(request, State({"main": []}, listed), State({"main": wanted}), lines_of(listed), listed, wanted)

    def with_morsel(transcript: Transcript, case: Choice) -> None:
        dealt = case.dealt(MORSEL_ID, transcript.paged("morsel patches"))
        transcript.shell(*(f'morsel commit {ids} -m "{message}"' for message, ids in dealt))

    def with_git(transcript: Transcript, case: Choice) -> None:
        transcript.shell("git diff -U0")
        transcript.shell(*case.answering())

    def with_surgeon(transcript: Transcript, case: Choice) -> None:
        dealt = surgeon_listing(transcript, case)
        transcript.shell(*(f'git-surgeon commit {ids} -m "{message}"' for message, ids in dealt))

    return compare(
        "split a change", [case], {"morsel": [with_morsel], "git": [with_git], "git-surgeon": [with_surgeon]}
    )


def new_branch() -> list[Comparison]:
    files = spread(edited_files(), 3)
    listed, part = joined(files), Commit(MESSAGES[0], [own[0] for own in files])
    after = State({"main": [], NEW_BRANCH: [part]}, [hunk for hunk in listed if hunk not in part.hunks])
    request = f"Commit the first hunk of each file as '{part.subject}' on a new branch {NEW_BRANCH}, and stay there."
    case = Choice(request, State({"main": []}, listed), after, lines_of(listed), listed, [part])

    def with_morsel(transcript: Transcript, case: Choice) -> None:
        [(message, ids)] = case.dealt(MORSEL_ID, transcript.paged("morsel patches"))
        transcript.shell(f'morsel commit {ids} --branch {NEW_BRANCH} --switch -m "{message}"')

    def with_git(transcript: Transcript, case: Choice) -> None:
        transcript.shell("git diff -U0")
        transcript.shell(f"git switch -qc {NEW_BRANCH}", *case.answering())

    def with_surgeon(transcript: Transcript, case: Choice) -> None:
        [(message, ids)] = surgeon_listing(transcript, case)
        transcript.shell(f"git switch -qc {NEW_BRANCH}", f'git-surgeon commit {ids} -m "{message}"')

    return compare(
        "commit part of the work on a new branch",
        [case],
        {"morsel": [with_morsel], "git": [with_git], "git-surgeon": [with_surgeon]},
        target=None,
        most_calls=3,
    )


def split_commit() -> list[Comparison]:
    commits = topic_commits(spread(edited_files(), 10))
    mixed = commits[2]
    parts = [Commit(MESSAGES[0], mixed.hunks[::2]), Commit(mixed.subject, mixed.hunks[1::2])]
    before, after = (State({"main": [], "topic": own}) for own in [commits, [*commits[:2], *parts, *commits[3:]]])
    request = f"Split every other hunk off '{mixed.subject}', as '{parts[0].subject}' before it."
    case = Choice(request, before, after, lines_of(mixed.hunks), mixed.hunks, parts)
    find_mixed = partial(revision_of, subject=mixed.subject)

    def with_morsel(transcript: Transcript, case: Choice) -> None:
        sha = find_mixed(transcript.shell("morsel log main.."))
        (message, ids), _ = case.dealt(MORSEL_ID, transcript.paged(f"morsel patches -r {sha}"))
        transcript.shell(f'morsel split {ids} -m "{message}"')

    def with_git(transcript: Transcript, case: Choice) -> None:
        sha = find_mixed(transcript.shell("git log --oneline main.."))
        transcript.shell(f"git show -U0 --format= {sha}")
        stop = editing("sed -i 1s/pick/edit/", f"{sha}^")
        transcript.shell(stop, "git reset -q HEAD^", *case.answering(), "git rebase --continue")

    def with_surgeon(transcript: Transcript, case: Choice) -> None:
        sha = find_mixed(transcript.shell("git log --oneline main.."))
        (message, ids), (rest, _) = surgeon_listing(transcript, case, f"--commit {sha}")
        transcript.shell(f'git-surgeon split {sha} --pick {ids} -m "{message}" --rest-message "{rest}"')

    scripts = {"morsel": [with_morsel], "git": [with_git], "git-surgeon": [with_surgeon]}
    return compare("split a commit", [case], scripts, target=None, most_calls=3)
