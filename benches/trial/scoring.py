"""Decides whether an attempt is right. It finds functions by itself, so that morsel is not its own judge."""

import re
from dataclasses import dataclass
from pathlib import Path

from checkouts import Checkouts, diff, git
from records import Attempt
from tasks import Task

# The line that opens a function, by the file's extension.
OPENINGS = {
    ".py": r"\s*(?:async )?def (\w+)",
    ".rb": r"\s*def ([\w.?!=]+)",
    ".go": r"func (?:\([^)]*\) )?(\w+)",
    ".rs": r"\s*(?:pub\S* )?(?:async |const )?fn (\w+)",
    ".ts": r"(?:(?:export )?(?:async )?function | {4}(?:private |static |async )*)(?!if|for|while|switch)(\w+)[<(]",
}
TEST_PATH = re.compile(r"(^|/)(\w*tests?|testdata|fixtures)/|[._](test|spec)\.\w+$")
# Lines that belong to a function although they are no deeper than its first.
CONTINUATION = re.compile(r"\s*(\)|\{|where\b|rescue\b|ensure\b)")
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)


@dataclass(frozen=True)
class Function:
    name: str
    lines: range


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def functions_in(lines: list[str], extension: str) -> list[Function]:
    """The tasks' repositories are all formatted, so a function ends where its indentation does."""
    functions = []
    for first, line in enumerate(lines, 1):
        opening = re.match(OPENINGS[extension], line)
        if opening is None:
            continue
        last = first
        for number, later in enumerate(lines[first:], first + 1):
            if not later.strip():
                continue
            if indent(later) <= indent(line) and not CONTINUATION.match(later):
                break
            last = number
        functions.append(Function(opening[1], range(first, last + 1)))
    return functions


def changed_lines(patch: str) -> dict[str, set[int]]:
    """For each file that existed, the old lines that a patch replaces, removes or inserts after."""
    changed = {}
    for section in patch.split("\ndiff --git "):
        header = re.search(r"^--- a/(.+?)\t?$", section, re.MULTILINE)
        if header is None:
            continue
        lines: set[int] = set()
        for first, count in HUNK.findall(section):
            lines.update(range(int(first), int(first) + max(1, int(count or 1))))
        changed[header[1]] = lines
    return changed


def real_fix(task: Task, checkouts: Checkouts) -> str:
    return diff(checkouts.clone(task), task.start, task.commit)


def targets(task: Task, checkouts: Checkouts) -> dict[str, list[Function]]:
    """The source files that the real fix changed outside tests, each with the functions that it changed."""
    found = {}
    for path, changed in changed_lines(real_fix(task, checkouts)).items():
        extension = Path(path).suffix
        if extension not in OPENINGS or TEST_PATH.search(path):
            continue
        source = git(checkouts.clone(task), "show", f"{task.start}:{path}")
        # Rust keeps a file's tests at its end.
        lines = source.split("\n#[cfg(test)]\nmod ")[0].split("\n")
        if min(changed) <= len(lines):
            found[path] = [each for each in functions_in(lines, extension) if changed.intersection(each.lines)]
    return found


def fault(task: Task, attempt: Attempt, checkouts: Checkouts) -> str | None:
    """Why the attempt is wrong, or None if it is right."""
    text = attempt.answer
    if task.kind == "fix":
        changed = changed_lines(attempt.patch)
        for path, functions in targets(task, checkouts).items():
            if path not in changed:
                return f"{path} is unchanged"
            if functions and not any(changed[path].intersection(each.lines) for each in functions):
                return f"{path} has no change in {' or '.join(each.name for each in functions)}"
        text = "\n".join(re.findall(r"^\+(?!\+\+ )(.*)", attempt.patch, re.MULTILINE))
    for pattern in task.patterns:
        if not re.search(pattern, text):
            return f"nothing matches {pattern}"
    return None


def flaws(task: Task, checkouts: Checkouts) -> list[str]:
    """What is wrong with the task itself."""
    found = []
    if fault(task, Attempt(), checkouts) is None:
        found.append("an empty attempt is accepted")
    if fault(task, Attempt(answer=task.text), checkouts) is None:
        found.append("its own text is accepted")
    if task.kind == "question":
        return found

    if reason := fault(task, Attempt(patch=real_fix(task, checkouts)), checkouts):
        found.append(f"the real fix is rejected: {reason}")
    if not any(targets(task, checkouts).values()):
        found.append("the real fix changes no function")
    if task.commit in git(checkouts.start(task), "cat-file", "--batch-all-objects", "--batch-check"):
        found.append("its checkout holds the real fix")
    return found
