"""The right answers, from Python's own parser and from git, and the ways to hold a reply against them."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from programs import git

T = TypeVar("T")

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Symbol:
    qualified: str
    node: Definition
    source: Sequence[str] = field(repr=False)

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def start(self) -> int:
        """The first line, decorators included."""
        return min(each.lineno for each in [self.node, *self.node.decorator_list])

    @property
    def end(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @property
    def text(self) -> str:
        return "".join(line + "\n" for line in self.source[self.start - 1 : self.end])

    @property
    def lines(self) -> Sequence[str]:
        """What a reader must be shown. Some peers leave out decorators, and that is let pass."""
        return self.source[self.node.lineno - 1 : self.end]


def symbols(source: str) -> list[Symbol]:
    """The classes, functions and methods of a Python file, without those inside functions or conditions."""
    lines = source.split("\n")

    def inside(body: list[ast.stmt], prefix: str) -> Iterator[Symbol]:
        for node in body:
            if isinstance(node, Definition):
                yield Symbol(prefix + node.name, node, lines)
            if isinstance(node, ast.ClassDef):
                yield from inside(node.body, f"{prefix}{node.name}.")

    return list(inside(ast.parse(source).body, ""))


def symbol_in(file: Path, qualified: str) -> Symbol:
    return next(each for each in symbols(file.read_text()) if each.qualified == qualified)


@dataclass
class Hunk:
    """One run of changed lines."""

    path: str
    # How many old lines come before it.
    position: int
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return self.removed + self.added


def hunks(repository: Path, *arguments: str) -> list[Hunk]:
    """Those of `git diff -U0` with these arguments."""
    return parse_hunks(git(repository, "diff", "-U0", "--no-renames", *arguments))


def parse_hunks(diff: str) -> list[Hunk]:
    found: list[Hunk] = []
    path, in_header = "", True
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            path, in_header = line.rpartition(" b/")[2], True
        elif header := re.match(r"@@ -(\d+)(,0)?", line):
            found.append(Hunk(path, int(header[1]) - (not header[2])))
            in_header = False
        elif not in_header and line[:1] in ("-", "+"):
            (found[-1].removed if line[0] == "-" else found[-1].added).append(line[1:])
    return found


def apply(old: str, chosen: Iterable[Hunk]) -> str | None:
    """A text with some of its hunks, which are in order, or None if they do not fit it."""
    lines = old.split("\n")
    for hunk in reversed(list(chosen)):
        place = slice(hunk.position, hunk.position + len(hunk.removed))
        if lines[place] != hunk.removed:
            return None
        lines[place] = hunk.added
    return "\n".join(lines)


def unseen(lines: Iterable[str], reply: str) -> int:
    """How many of the lines the reply lacks, however it numbers, indents, wraps or escapes them."""

    def packed(text: str) -> str:
        # Some replies are JSON, which escapes quotes and line ends.
        return re.sub(r"\\+n?|\s+", "", text)

    whole = packed(reply)
    return sum(packed(line) not in whole for line in lines)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def spread(items: Sequence[T], count: int) -> list[T]:
    """The middle of each of `count` equal parts, so that nobody picks the inputs."""
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]
