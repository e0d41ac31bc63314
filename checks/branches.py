#!/usr/bin/env python3
"""Replays the merges and the merged branches of a real history, with morsel and with git.

    checks/branches.py REPOSITORY [--merges 150] [--squashes 50] [--morsel PATH]

For each merge, its second parent is merged into its first, and rebased onto it. Either the trees, messages and authors
equal git's, or morsel lists conflicts in the files at which git stops. One undo must restore the branch.

A squash is a commit whose subject ends in `(#N)`, where the clone has `refs/pull/N/head` with several commits, as a
`--mirror` clone from GitHub does. The next commits of the history go to a child of that branch where they apply there,
and the ten after those to the target. A rebase of the child must replay its own commits and no others, with the result that
`git rebase --onto` has when it is told where the child begins.
"""

import re
from pathlib import Path

from harness import Check, Json, options, scratch, spread

CHILD_COMMITS = 2
LATER_COMMITS = 10


def start(check: Check, commit: str) -> None:
    check.git("checkout", "--quiet", "--force", "-B", "replayed", commit)


def described(check: Check, base: str) -> str:
    return check.git("log", "--topo-order", "--format=%T %an %ae %B", f"{base}..")


def by_git(check: Check, commit: str, base: str, *command: str) -> str | set[str]:
    """The commits that a git command leaves after `base`, or the files at which it stops."""
    start(check, commit)
    if check.attempt("git", *command).returncode == 0:
        return described(check, base)
    unmerged = set(check.git("diff", "--name-only", "--diff-filter=U").splitlines())
    check.attempt("git", command[0], "--abort")
    return unmerged


def compare(check: Check, what: str, commit: str, base: str, call: Json, gits: str | set[str]) -> None:
    start(check, commit)
    reply = check.reply("git_rewrite", call)
    error = reply.get("error", {})
    if "changes of its own" in error.get("message", ""):
        check.counts[f"{what} refused, since a merge's own changes would be lost"] += 1
        reply = check.reply("git_rewrite", call | {"accept": True})
        error = reply.get("error", {})
    where = (commit, call, error.get("message", "")[:300])
    if error:
        conflicts = error.get("conflicts", [])
        first = {each["path"] for each in conflicts if each["commit"] == conflicts[0]["commit"]}
        check.expect(f"{what} that conflict where git's do", bool(first) and isinstance(gits, set) and first <= gits, where)
        return
    if isinstance(gits, set) and "nothing to add to" in reply.get("info", ""):
        check.counts[f"{what} that go through by a twin, where git stops"] += 1
    else:
        check.expect(f"{what} equal to git's", described(check, base) == gits, where)
    check.expect("work trees left clean", not check.git("status", "--porcelain", "--ignore-submodules"), where)
    if reply["operation"]:
        check.call("git_undo", {})
        restored = check.git("rev-parse", "HEAD").strip() == commit
        check.expect("undone", restored and not check.git("status", "--porcelain", "--ignore-submodules"), where)


def replay(check: Check, target: str, branch: str) -> None:
    gits = by_git(check, target, target, "merge", "--no-edit", branch)
    compare(check, "merges", target, target, {"merge": branch}, gits)
    gits = by_git(check, branch, target, "rebase", target)
    compare(check, "rebases", branch, target, {"onto": target}, gits)


def picked_onto(check: Check, commit: str, candidates: list[str], most: int) -> tuple[str, list[str]]:
    """Picks the first `most` candidates that apply. Gives the new tip, and the candidates after the last one tried."""
    start(check, commit)
    rest = list(candidates)
    while rest and most:
        if check.attempt("git", "cherry-pick", "-m1", rest.pop(0)).returncode == 0:
            most -= 1
        else:
            check.attempt("git", "cherry-pick", "--abort")
    return check.git("rev-parse", "HEAD").strip(), rest


def squash(check: Check, squashed: str, parent: str, later: list[str]) -> None:
    child, rest = picked_onto(check, parent, later, CHILD_COMMITS)
    if child == parent:
        check.counts["squashes passed over, since no later commit applies to the branch"] += 1
        return
    tip, _ = picked_onto(check, squashed, rest, LATER_COMMITS)
    gits = by_git(check, child, tip, "rebase", "--onto", tip, parent)
    compare(check, "children of squashed branches", child, tip, {"onto": tip}, gits)


def squashes(check: Check, origin: Path) -> list[list[str]]:
    """Each squash, with the branch that it was made of."""
    rows = check.git("-C", str(origin.resolve()), "for-each-ref", "--format=%(refname) %(objectname)", "refs/pull")
    heads = dict(row.split() for row in rows.splitlines())
    found = []
    for row in check.git("log", "--first-parent", "--no-merges", "--format=%H %s").splitlines():
        number = re.search(r"\(#(\d+)\)$", row)
        commit, head = row.split()[0], number and heads.get(f"refs/pull/{number[1]}/head")
        if head and 2 <= int(check.git("rev-list", "--count", f"{commit}..{head}")) <= 100:
            found.append([commit, head])
    return found


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--merges", type=int, default=150)
    parser.add_argument("--squashes", type=int, default=50)
    given = parser.parse_args()
    with scratch(given.morsel, given.repository) as check:
        rows = check.git("rev-list", "--parents", "--min-parents=2", "--max-parents=2", "HEAD").splitlines()
        merges = [row.split() for row in rows]
        mainline = check.git("rev-list", "--first-parent", "--reverse", "HEAD").split()
        position = {commit: index for index, commit in enumerate(mainline)}
        for _, target, branch in spread(merges, given.merges):
            replay(check, target, branch)
        for commit, branch in spread(squashes(check, given.repository) if given.squashes else [], given.squashes):
            squash(check, commit, branch, mainline[position[commit] + 1 :][: 2 * LATER_COMMITS])
        check.finish()


if __name__ == "__main__":
    main()
