"""Settle a merge, and rebase a dirty, stacked branch through conflicts in two commits."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

from oracles import Hunk, spread
from programs import git
from results import Comparison, expect
from servers import MORSEL_ID

from tasks.branches import Change, Commit, State, edited_files, remarked, start_jj
from tasks.play import compare
from tasks.transcripts import Transcript

MERGE_MESSAGE = "Merge branch 'topic'"
# What sed deletes for each choice. jj's markers have the base too.
GIT_DELETIONS = {
    "current": "/^<<<</d;/^====/,/^>>>>/d",
    "incoming": "/^<<<</,/^====/d;/^>>>>/d",
    "both": r"/^[<=>]\{7\}/d",
}
JJ_DELETIONS = GIT_DELETIONS | {"current": "/^<<<</d;/^||||/,/^>>>>/d", "both": r"/^||||/,/^====/d;/^[<>]\{7\}/d"}


@dataclass(frozen=True)
class Conflict:
    current: Hunk
    take: str

    @property
    def incoming(self) -> Hunk:
        return remarked(self.current, self.current.removed, "Checked.")

    @property
    def settled(self) -> Hunk:
        current, incoming = self.current.added, self.incoming.added
        return replace(
            self.current, added={"current": current, "incoming": incoming, "both": current + incoming}[self.take]
        )


@dataclass(frozen=True)
class Clash(Change):
    conflicts: list[Conflict]

    def check(self, transcript: Transcript) -> None:
        super().check(transcript)
        for branch in self.after.branches:
            expect(not git(transcript.folder, "rev-list", f"HEAD..{branch}"), f"{branch} is not in the result")

    def choices(self, paths: list[str]) -> list[tuple[str, str]]:
        """For the conflicts that a reply shows, each known by its file: the side that the agent picks."""
        expect(paths, "shows no conflict")
        left = {path: [each.take for each in self.conflicts if each.current.path == path] for path in paths}
        expect(all(len(left[path]) == count for path, count in Counter(paths).items()), "shows other conflicts")
        return [(path, left[path].pop(0)) for path in paths]

    def by_id(self, reply: str) -> str:
        """A conflict is in the last file that was named."""
        listed, path = [], ""
        for line in reply.split("\n"):
            if named := re.match(r"(?:\w+ )?([\w/]+\.py)", line):
                path = named[1]
            listed += [(id[:7], path) for id in MORSEL_ID.findall(line)]
        choices = self.choices([path for _, path in listed])
        return " ".join(f"{id}={take}" for (id, _), (_, take) in zip(listed, choices, strict=True))

    def by_sed(self, reply: str, deletions: dict[str, str]) -> list[tuple[str, str]]:
        """A file and a command for each set of markers. One that is not the file's last stops after its conflict."""
        paths, path = [], ""
        for line in reply.split("\n"):
            if named := re.match(r"(?:diff --cc )?(\S+\.py)$", line):
                path = named[1]
            paths += [path] * ("<<<<<<<" in line)
        return [
            (
                path,
                f"sed -i '0,/^>>>>/{{{deletions[take]}}}' {path}"
                if path in paths[done:]
                else f"sed -i '{deletions[take]}' {path}",
            )
            for done, (path, take) in enumerate(self.choices(paths), 1)
        ]


def clash(request: str, before: State, after: State, conflicts: list[Conflict]) -> Clash:
    sides = [line for each in conflicts for line in each.current.added + each.incoming.added]
    takes = ", ".join(each.take for each in conflicts)
    return Clash(f"{request} Read the conflicts; they want, in order: {takes}.", before, after, sides, conflicts)


def replacements(own: list[Hunk]) -> list[Hunk]:
    return [hunk for hunk in own if hunk.removed and all(hunk.removed) and any(hunk.added)]


def clashing_files(count: int) -> list[list[Hunk]]:
    """Files with two hunks that can conflict, and one more."""
    return spread([own for own in edited_files() if len(replacements(own)) >= 2 and len(own) >= 3], count)


def others(own: list[Hunk], conflicts: list[Conflict]) -> list[Hunk]:
    return [hunk for hunk in own if hunk not in [each.current for each in conflicts]]


def jj_conflicts(start: str) -> list[str]:
    return [start, r"rg -UH --heading '(?s)^<{7}.*?^>{7}' $(jj resolve -l | cut -d' ' -f1)"]


def merge() -> list[Comparison]:
    """Each file also has hunks that merge cleanly, so taking a side's whole file is wrong."""
    one, two, three = files = clashing_files(3)
    places = [*replacements(one)[:2], replacements(two)[0], replacements(three)[0]]
    conflicts = [Conflict(*each) for each in zip(places, ["current", "incoming", "current", "both"], strict=True)]
    upgrade = Commit("Upgrade to 5.0", places + others(three, conflicts))
    clean = [hunk for own in files[:2] for hunk in others(own, conflicts)]
    topic = [Commit("Mark what was checked", [each.incoming for each in conflicts] + clean)]
    merged = Commit(MERGE_MESSAGE, clean + [each.settled for each in conflicts])
    before, after = (State({"topic": topic, "main": own}) for own in [[upgrade], [upgrade, merged]])
    start = "git merge topic >/dev/null; "

    def with_morsel(transcript: Transcript, case: Clash) -> None:
        transcript.shell(f"morsel resolve {case.by_id(transcript.paged(start + 'morsel conflicts'))} --then continue")

    def with_git(transcript: Transcript, case: Clash, *, listing: str) -> None:
        edits = case.by_sed(transcript.shell(start + listing), GIT_DELETIONS)
        transcript.shell(*(sed for _, sed in edits), "git commit -qa --no-edit")

    def with_jj(transcript: Transcript, case: Clash) -> None:
        start_jj(transcript)
        edits = case.by_sed(transcript.shell(*jj_conflicts("jj new --quiet main topic")), JJ_DELETIONS)
        finish = [f'jj commit --quiet -m "{MERGE_MESSAGE}"', "jj b s --quiet main -r @-"]
        transcript.shell(*(sed for _, sed in edits), *finish)

    return compare(
        "settle a merge",
        [clash("Merge topic into main.", before, after, conflicts)],
        {
            "morsel": [with_morsel],
            "git, `sed`": [partial(with_git, listing=each) for each in ["git diff", "git diff -U0"]],
            "jj, `sed`": [with_jj],
        },
        most_calls=2,
    )


def rebase() -> list[Comparison]:
    one, two = clashing_files(2)
    rest = spread([own for own in edited_files() if own not in (one, two)], 4)
    conflicts = [Conflict(replacements(one)[0], "incoming"), Conflict(replacements(two)[0], "current")]
    upgrade = Commit("Upgrade to 5.0", [each.current for each in conflicts] + rest[0])

    def state(below: list[Commit], first: Hunk, second: Hunk) -> State:
        commits = [
            Commit("Drop old checks", [first, *others(one, conflicts)]),
            Commit("Add async paths", rest[1]),
            Commit("Tidy the imports", [second, *others(two, conflicts)]),
            Commit("Rename the options", rest[2]),
        ]
        untracked = Hunk("django/utils/notes.txt", 0, added=["Ask about the defaults."])
        return State({"main": [upgrade], "lower": below + commits[:2], "topic": below + commits}, [*rest[3], untracked])

    before = state([], conflicts[0].incoming, conflicts[1].incoming)
    after = state([upgrade], conflicts[0].settled, conflicts[1].settled)

    def with_morsel(transcript: Transcript, case: Clash) -> None:
        command = "morsel rebase main --stack"
        transcript.shell(f"{command} {case.by_id(transcript.shell(command))}")

    def with_git(transcript: Transcript, case: Clash, *, listing: str) -> None:
        stop = f" >/dev/null || {listing}"
        reply = transcript.shell("git rebase -q --autostash --update-refs main" + stop)
        for _ in case.conflicts:
            seds = [sed for _, sed in case.by_sed(reply, GIT_DELETIONS)]
            reply = transcript.shell(*seds, "git add -u", "GIT_EDITOR=: git rebase --continue" + stop)

    def with_jj(transcript: Transcript, case: Clash) -> None:
        start_jj(transcript)
        edits = case.by_sed(transcript.shell(*jj_conflicts("jj rebase --quiet -o main")), JJ_DELETIONS)
        transcript.shell(
            *(sed for _, sed in edits),
            *(f"jj squash --quiet -t 'roots(main..@ & files(\"{path}\"))' {path}" for path, _ in edits),
        )

    return compare(
        "rebase a dirty, stacked branch",
        [clash("Rebase topic onto main, with its stacked branch and the uncommitted work.", before, after, conflicts)],
        {
            "morsel": [with_morsel],
            "git, `sed`": [partial(with_git, listing=each) for each in ["git diff", "git diff -U0"]],
            "jj, `sed`": [with_jj],
        },
        most_calls=2,
    )
