#!/usr/bin/env python3
"""Measures what the overview says is left to do, on the history of any clone.

    checks/left_to_do.py CLONE… [--whole 100] [--partial 30] [--show] [--morsel PATH]

A whole commit is taken to leave nothing undone, so each place that the text names for one is a false alarm. They are the
latest commits that change code.

A partial commit is a real one with one hunk put back, in which a call followed a function that was renamed, removed or
given other parameters. The call must be named. Such hunks are found by git and regular expressions alone: the function
is the only one of its name, or the hunk exchanges its old name, which is gone, for its new one. A function that only got
optional parameters, after the others or to be passed by name, is left out, since its old calls still fit. A commit gives
at most two cases.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Check, Json, options, scratch

DEFINITIONS = {
    ".py": r"^[ \t]*(?:async )?def (\w+)\(",
    ".go": r"^func (?:\([^)]*\) )?(\w+)(?:\[.*\])?\(",
    ".rs": r"^[ \t]*(?:[\w()]+ )*fn (\w+)(?:<.*>)?\(",
    ".java": r"^[ \t]*(?:public|protected|private|static) [^=(\n]* (\w+)\(",
    ".ts": r"^[ \t]*(?:(?:export )?(?:async )?function|(?:public|protected|private|static|async)(?: async)?) (\w+)(?:<.*>)?\(",
}
PATHSPECS = [f"*{ending}" for ending in DEFINITIONS]
MAX_HUNK_LINES = 12
MAX_FILES = 40


@dataclass(frozen=True)
class Hunk:
    path: str
    # The index of its first line in the new text, and its lines.
    start: int
    removed: list[str]
    added: list[str]


def hunks(diff: str) -> Iterator[Hunk]:
    for section in re.split(r"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        path = section.split("\n", 1)[0].split(" b/")[-1]
        for start, count, body in re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@.*\n((?:[-+\\].*\n)*)", section, re.MULTILINE):
            removed, added = ([line[1:] for line in body.split("\n") if line.startswith(sign)] for sign in ["-", "+"])
            yield Hunk(path, int(start) - (count != "0"), removed, added)


def in_brackets(text: str, start: int, brackets: str = "") -> list[str]:
    """The items of the list whose opening bracket is just before `start`, without white space. `brackets` is a
    further pair that may hold commas."""
    depth, items = 0, [""]
    for letter in re.sub(r"(//|# ).*|\s|[-=]>", "", text[start : start + 3000]):
        depth += (letter in "([{" + brackets[:1]) - (letter in ")]}" + brackets[1:])
        if depth < 0:
            break
        if letter == "," and depth == 0:
            items.append("")
        else:
            items[-1] += letter
    return [item for item in items if item]


def functions(path: str, text: str) -> dict[str, list[str]]:
    """The parameters of each function, by its name."""
    found = re.finditer(DEFINITIONS[Path(path).suffix], text, re.MULTILINE)
    return {each[1]: in_brackets(text, each.end(), "<>") for each in found}


def only_adds_options(before: list[str], after: list[str]) -> bool:
    by_position = before[: before.index("*")] if "*" in before else before
    more = [each for each in after if each not in before]
    is_kept = after[: len(by_position)] == by_position and set(before) <= set(after)
    return is_kept and all(re.search(r"=|\?:|\.\.\.|^\*", each) for each in more)


def without_text(lines: list[str]) -> str:
    code = [line for line in lines if not line.lstrip().startswith(("*", "/*", ">>>"))]
    return re.sub(r'"[^"\n]*"|`[^`]*`|(//|# ).*', '""', "\n".join(code))


def calls(name: str, code: str) -> list[list[str]]:
    return [in_brackets(code, each.end()) for each in re.finditer(rf"\b{name}\(", code)]


def balance(code: str) -> list[int]:
    return [code.count(opening) - code.count(closing) for opening, closing in zip("([{", ")]}", strict=True)]


class History(Check):
    def text(self, commit: str, path: str) -> str:
        return self.attempt("git", "show", f"{commit}:{path}").stdout.decode(errors="replace")

    def definitions_of(self, commit: str, name: str) -> int:
        lines = self.attempt("git", "grep", "-w", "-e", name, commit, "--", *PATHSPECS).stdout.decode(errors="replace")
        rows = [line.split(":", 2) for line in lines.split("\n") if line.count(":") >= 2]
        return sum(name in functions(path, line) for _, path, line in rows)

    def followers(self, sha: str) -> Iterator[tuple[str, Hunk]]:
        """The hunks in which a call follows its function, each with the function's old name."""
        every = list(hunks(self.run("git", "show", "-U0", "--format=", "--no-renames", sha, "--", *PATHSPECS)))
        paths = sorted({hunk.path for hunk in every})
        edits = [hunk for hunk in every if hunk.added and re.search(r"\w\(", "".join(hunk.removed))]
        if len(paths) > MAX_FILES or len(every) < 2 or not edits:
            return
        old: dict[str, list[str]] = {}
        new: dict[str, list[str]] = {}
        for path in paths:
            old |= functions(path, self.text(f"{sha}^", path))
            new |= functions(path, self.text(sha, path))
        for name, before in old.items():
            after = new.get(name)
            if after is not None and only_adds_options(before, after):
                continue
            for hunk in edits:
                removed, added = without_text(hunk.removed), without_text(hunk.added)
                is_small = len(hunk.removed + hunk.added) <= MAX_HUNK_LINES and balance(removed) == balance(added)
                is_definition = functions(hunk.path, removed) or functions(hunk.path, added)
                old_calls, new_calls = calls(name, removed), calls(name, added)
                if not is_small or is_definition or not old_calls:
                    continue
                is_rename = after is None and any(re.sub(rf"\b{name}\b", other, removed) == added for other in new.keys() - old.keys())
                if after is None:
                    follows = not new_calls and self.definitions_of(sha, name) == 0
                else:
                    follows = len(old_calls) == len(new_calls) and old_calls != new_calls
                if is_rename or (follows and self.definitions_of(f"{sha}^", name) == 1):
                    yield name, hunk

    def without(self, sha: str, hunk: Hunk) -> str:
        """A commit like `sha`, but for `hunk`."""
        lines = self.text(sha, hunk.path).split("\n")
        lines[hunk.start : hunk.start + len(hunk.added)] = hunk.removed
        blob = self.run("git", "hash-object", "-w", "--stdin", stdin="\n".join(lines)).strip()
        self.git("read-tree", sha)
        self.git("update-index", "--cacheinfo", f"100644,{blob},{hunk.path}")
        return self.git("commit-tree", "-p", f"{sha}^", "-m", "Partial", self.git("write-tree").strip()).strip()

    def places(self, commit: str) -> list[Json]:
        """The places that the overview says need an edit."""
        reply = json.loads(self.call("git_diff", {"revision": commit}, "--json"))
        found = []
        for entry in reply.get("still_used", []) + reply.get("signatures", []):
            for field in "places", "callers", "implementations":
                found += [place | {"of": entry["symbol"]} for place in entry.get(field) or [] if not place.get("fits")]
        return found


def is_named(place: Json) -> bool:
    return bool(place["certainty"] == "resolved")


def measure(check: History, whole: int, partial: int, show: bool) -> Counter[str]:
    tally = Counter[str]()
    commits = check.run("git", "rev-list", "--no-merges", "--min-parents=1", "HEAD", "--", *PATHSPECS).split()
    for sha in commits[:whole]:
        places = check.places(sha)
        named = [place for place in places if is_named(place)]
        tally.update({"whole": 1, "false alarm": bool(named), "only a count": bool(places) and not named})
        if show and named:
            print(f"false alarm: {sha[:10]}", *(f"{each['of']} {each['certainty']} {each['path']}:{each['line']}" for each in named[:3]))
    for sha in commits:
        if tally["partial"] >= partial:
            break
        cases = list(check.followers(sha))
        for name, hunk in random.Random(sha).sample(cases, min(2, len(cases))):
            commit, lines = check.without(sha, hunk), range(hunk.start + 1, hunk.start + len(hunk.removed) + 1)
            found = [each for each in check.places(commit) if each["path"] == hunk.path and each["line"] in lines]
            outcome = "named" if any(map(is_named, found)) else "counted" if found else "missed"
            tally.update(["partial", outcome])
            if show and outcome != "named":
                print(f"{outcome}: {sha[:10]} {name} {hunk.path}:{hunk.start + 1}\n    -{hunk.removed}\n    +{hunk.added}")
    return tally


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--whole", type=int, default=100, help="how many whole commits of each clone")
    parser.add_argument("--partial", type=int, default=30, help="how many partial ones")
    parser.add_argument("--show", action="store_true", help="print each false alarm, and each call that is not named")
    given, total = parser.parse_args(), Counter[str]()

    def report(title: object, tally: Counter[str]) -> None:
        print(
            f"{title}: of {tally['whole']} whole commits, {tally['false alarm']} name a place and "
            f"{tally['only a count']} only count possible ones; of {tally['partial']} calls left out, "
            f"{tally['named']} are named, {tally['counted']} counted as possible and {tally['missed']} missed",
            flush=True,
        )

    for clone in given.clones:
        with scratch(given.morsel, clone) as check:
            tally = measure(History(check.repository, check.morsel), given.whole, given.partial, given.show)
        report(clone, tally)
        total += tally
    report("all", total)


if __name__ == "__main__":
    main()
