#!/usr/bin/env python3
"""Replays real commits through `git_commit` with its default guards, and fails on any refusal.

    checks/commit_guards.py REPOSITORY... [--commits 100] [--morsel PATH]

Each commit's files are laid over its parent, and committed without `accept` or `force`. The result must have the real
commit's tree. Half of the commits are taken from the work tree, with renames unstaged. The other half are staged and
then get one more line in each file, so that each is a part of the file's changes and meets the guard on syntax.
Warnings that a file no longer parses are counted: they show how far the grammars lag the languages.
"""

from pathlib import Path

from harness import Check, options, scratch, spread

MAX_FILES = 200


def replay(check: Check, sha: str, parent: str, is_partial: bool) -> None:
    check.git("checkout", "--quiet", "--force", "-B", "replay", parent)
    check.git("clean", "-ffdxq")
    changed = [name for name in check.git("diff", "-z", "--name-only", "--no-renames", parent, sha).split("\0") if name]
    if not 0 < len(changed) <= MAX_FILES:
        check.counts["commits skipped, as empty or huge"] += 1
        return
    check.git("read-tree", "-u", "--reset", sha)
    if is_partial:
        for path in (check.repository / name for name in changed):
            if path.is_file() and not path.is_symlink():
                path.write_bytes(path.read_bytes() + b"\n")
        reply = check.reply("git_commit", {"message": "replay"})
    else:
        # What git ignores or does not check out stays staged, as it was when the author committed it.
        entries = check.git("ls-files", "-z", "--cached", "--ignored", "--exclude-standard").split("\0")
        if not set(entries) & set(changed) and "160000" not in check.git("diff", "--raw", parent, sha):
            check.git("read-tree", "--reset", parent)
        reply = check.reply("git_commit", {"message": "replay", "paths": ["."]})
    check.expect("commits that no guard refused", "error" not in reply, (sha, reply.get("error")))
    if "error" not in reply:
        trees = check.git("rev-parse", "HEAD^{tree}", f"{sha}^{{tree}}").split()
        check.expect("commits with the real tree", trees[0] == trees[1], sha)
        for warning in reply.get("warnings", []):
            print(f"{sha[:10]} {warning}")
            check.counts["warnings"] += 1


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=100, help="for each repository")
    arguments = parser.parse_args()
    total = Check(Path.cwd(), arguments.morsel)
    for repository in arguments.repositories:
        with scratch(arguments.morsel, repository) as check:
            rows = check.git("rev-list", "--no-merges", "--min-parents=1", "--parents", "-n3000", "HEAD").splitlines()
            for number, (sha, parent) in enumerate(spread([row.split() for row in rows], arguments.commits)):
                replay(check, sha, parent, is_partial=number % 2 == 1)
            total.counts += check.counts
            total.faults += check.faults
    total.finish()


if __name__ == "__main__":
    main()
