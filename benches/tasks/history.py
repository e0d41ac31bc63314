"""The tasks that rewrite a branch of five commits: fold in review fixes, amend three commits, reorder, and squash."""

import re

from oracles import Hunk, parse_hunks, spread
from results import Comparison

from tasks.branches import Change, Commit, State, edited_files, remarked, start_jj, topic_commits
from tasks.play import compare
from tasks.transcripts import Transcript, first

MORSEL_LOG, GIT_LOG, JJ_LOG = "morsel log main..", "git log --oneline main..", "jj log -G -r main..@"


def revision_of(log: str, subject: str) -> str:
    return first(rf"^(\w+) .*{subject}$", log)[1][:7]


def editing(editor: str, options: str) -> str:
    return f'GIT_SEQUENCE_EDITOR="{editor}" git rebase -qi {options}'


def on_topic(commits: list[Commit], uncommitted: list[Hunk] | None = None) -> State:
    return State({"main": [], "topic": commits}, uncommitted or [])


def fold() -> list[Comparison]:
    """One of the fixed files was changed by two commits, so the file alone does not tell the commit."""
    files = spread([own for own in edited_files() if all(any(hunk.added) for hunk in own)], 10)
    commits = topic_commits(files)
    shared = files[2]
    commits[1] = Commit(commits[1].subject, shared[:1] + files[3])
    commits[3] = Commit(commits[3].subject, shared[1:] + commits[3].hunks)
    owned = {0: files[0][0], 1: shared[0], 3: shared[1]}
    fixes = {}
    for index, hunk in owned.items():
        line = next(number for number, text in enumerate(hunk.added) if text)
        fixes[index] = remarked(hunk, hunk.added[: line + 1], "Reviewed.")
        fixes[index].added += hunk.added[line + 1 :]
    fixed = [Commit(each.subject, each.hunks + [fixes[i]]) if i in fixes else each for i, each in enumerate(commits)]
    before = State({"main": [], "lower": commits[:2], "topic": commits}, list(fixes.values()))
    after = State({"main": [], "lower": fixed[:2], "topic": fixed})
    request = "Fold each uncommitted fix into the commit after main that wrote its line. Stacked branches must follow."

    def with_morsel(transcript: Transcript, _: Change) -> None:
        transcript.shell("morsel absorb . --stack")

    def with_git(transcript: Transcript, _: Change) -> None:
        edits = parse_hunks(transcript.shell("git diff -U0"))
        blame = transcript.shell(*(f"git blame -sL{hunk.position + 1},+1 @ {hunk.path}" for hunk in edits))
        owners = " ".join(re.findall(r"^\w{7}", blame, re.MULTILINE))
        # Each round takes the first hunk that is left.
        fixups = f"for c in {owners}; do echo y | git add -p >/dev/null; git commit -q --fixup $c; done"
        transcript.shell(fixups, editing(":", "--autosquash --update-refs main"))

    def with_jj(transcript: Transcript, _: Change) -> None:
        start_jj(transcript)
        transcript.shell("jj absorb --quiet -t main..@-")

    scripts = {"morsel": [with_morsel], "git": [with_git], "jj": [with_jj]}
    return compare("fold in review fixes", [Change(request, before, after, [])], scripts)


def amend() -> list[Comparison]:
    *files, one, two, three, kept = spread(edited_files(), 14)
    commits = topic_commits(files)
    additions = {commits[0].subject: one, commits[2].subject: two, commits[3].subject: three}
    amended = [Commit(each.subject, each.hunks + additions.get(each.subject, [])) for each in commits]
    paths = {subject: own[0].path for subject, own in additions.items()}
    request = f"Amend each commit with the changes of a file, and leave the rest uncommitted: {paths}"
    case = Change(request, on_topic(commits, one + two + three + kept), on_topic(amended, kept), [])

    def targets(log: str) -> list[tuple[str, str]]:
        """The newest first, so that the SHAs of the others still hold."""
        return [(revision_of(log, subject), path) for subject, path in reversed(paths.items())]

    def with_morsel(transcript: Transcript, _: Change) -> None:
        log = transcript.shell(MORSEL_LOG)
        transcript.shell(*(f"morsel absorb {path} --into {sha}" for sha, path in targets(log)))

    def with_git(transcript: Transcript, _: Change) -> None:
        fixups = [f"git commit -q --fixup {sha} {path}" for sha, path in targets(transcript.shell(GIT_LOG))]
        transcript.shell(*fixups, editing(":", "--autosquash --autostash main"))

    def with_jj(transcript: Transcript, _: Change) -> None:
        start_jj(transcript)
        transcript.shell(*(f"jj squash --quiet -t {to} {path}" for to, path in targets(transcript.shell(JJ_LOG))))

    scripts = {"morsel": [with_morsel], "git": [with_git], "jj": [with_jj]}
    return compare("amend three commits", [case], scripts, target=None, most_calls=3)


def reorder() -> list[Comparison]:
    commits = topic_commits(spread(edited_files(), 10))
    moved, place = commits[3].subject, commits[1].subject
    after = on_topic([commits[index] for index in [0, 3, 1, 2, 4]])
    case = Change(f"Move '{moved}' before '{place}'.", on_topic(commits), after, [])

    def moving(transcript: Transcript, listing: str, command: str) -> None:
        log = transcript.shell(listing)
        transcript.shell(command.format(revision_of(log, moved), revision_of(log, place)))

    def with_git(transcript: Transcript, _: Change) -> None:
        log = transcript.shell(GIT_LOG)
        shas = " ".join(revision_of(log, each.subject) for each in after.branches["topic"])
        transcript.shell(editing(f"printf 'p %s\\n' {shas} >", "main"))

    def with_jj(transcript: Transcript, _: Change) -> None:
        start_jj(transcript)
        moving(transcript, JJ_LOG, "jj rebase --quiet -r {} -B {}")

    return compare(
        "reorder commits",
        [case],
        {
            "morsel": [lambda transcript, _: moving(transcript, MORSEL_LOG, "morsel move {} --before {}")],
            "git": [with_git],
            "jj": [with_jj],
            "git-surgeon": [lambda transcript, _: moving(transcript, GIT_LOG, "git-surgeon move {} --before {}")],
        },
        target=None,
        most_calls=3,
    )


def squash() -> list[Comparison]:
    commits = topic_commits(spread(edited_files(), 10))
    early, late, message = commits[1], commits[3], "Add async paths and options"
    after = on_topic([commits[0], Commit(message, early.hunks + late.hunks), commits[2], commits[4]])
    case = Change(f"Squash '{late.subject}' into '{early.subject}', as '{message}'.", on_topic(commits), after, [])

    def squashing(transcript: Transcript, listing: str, command: str) -> None:
        log = transcript.shell(listing)
        transcript.shell(command.format(*(revision_of(log, each.subject) for each in [early, late]), f'"{message}"'))

    def with_git(transcript: Transcript, _: Change) -> None:
        log = transcript.shell(GIT_LOG)
        a, b, c, d, e = (revision_of(log, each.subject) for each in commits)
        steps = f'p {a}\\np {b}\\nf {d}\\nx git commit -q --amend -m \\"{message}\\"\\np {c}\\np {e}'
        transcript.shell(editing(f"printf '{steps}' >", "main"))

    def with_jj(transcript: Transcript, _: Change) -> None:
        start_jj(transcript)
        squashing(transcript, JJ_LOG, "jj squash --quiet -t {} -f {} -m {}")

    surgeon = f"git-surgeon fold {{}} --from {{}} && git-surgeon reword ':/{early.subject}' -m {{}}"
    return compare(
        "squash two commits",
        [case],
        {
            "morsel": [lambda transcript, _: squashing(transcript, MORSEL_LOG, "morsel squash {} {} -m {}")],
            "git": [with_git],
            "jj": [with_jj],
            "git-surgeon": [lambda transcript, _: squashing(transcript, GIT_LOG, surgeon)],
        },
        target=None,
        most_calls=3,
    )
