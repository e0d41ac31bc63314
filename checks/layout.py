#!/usr/bin/env python3
"""Holds the overview's claims of "layout" and "whitespace only" to each language's own parser.

    checks/layout.py [LANGUAGE…] [--edits 10000] [--seed 0] [--from FOLDER…] [--morsel PATH]

Each edit is made in a file of its own, and changes white space, commas, semicolons, brackets or quotes at random. The
files are the pieces in `checks/samples/`, which are full of traps; with `--from`, three in four are pieces of the real
source below those folders. It fails if the overview folds an edit that the parser tells apart, by giving another tree
or an error. It also fails if nothing is folded, which would prove nothing.

TypeScript, Go and syn come from the package registries. Python and a JDK must be installed.
"""

import difflib
import json
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
import outlines_oracles
from harness import options, scratch

HERE = Path(__file__).resolve().parent
ORACLES = HERE / "oracles"
# So many files make one overview.
BATCH = 4000
MAX_PIECE_LINES = 40


@dataclass(frozen=True)
class Language:
    extensions: list[str]
    # The command that takes paths on standard input, and prints a hash of each file's tree or `error`.
    oracle: Callable[[], list[str]]
    # Where a piece of a real file may begin, and what makes a whole file of it.
    piece_start: str
    frame: str = "{}"


def tsc() -> list[str]:
    return ["node", str(ORACLES / "layout_trees.js"), str(corpus.npm("typescript", "5.7.2"))]


LANGUAGES = {
    "python": Language(["py"], lambda: [sys.executable, str(ORACLES / "layout_trees.py")], r"[^\s)\]}]"),
    "typescript": Language(["ts", "tsx"], tsc, r"[^\s)\]}]"),
    "javascript": Language(["js"], tsc, r"[^\s)\]}]"),
    "go": Language(["go"], lambda: outlines_oracles.go_program("layout_trees.go"), r"[^\s)}]", "package p\n\n{}"),
    "rust": Language(["rs"], lambda: outlines_oracles.rust_program("layout_trees.rs"), r"[^\s)}]"),
    "java": Language(["java"], lambda: ["java", str(ORACLES / "LayoutTrees.java")], r" {2,4}[\w@/]", "class C {{\n{}}}\n"),
}


@dataclass(frozen=True)
class Piece:
    extension: str
    text: str


def samples(language: Language) -> list[Piece]:
    texts = {each: (HERE / "samples" / f"layout.{each}.txt").read_text() for each in language.extensions}
    return [Piece(extension, piece) for extension, text in texts.items() for piece in text.split("---\n")]


def real_pieces(language: Language, folders: list[Path]) -> list[Piece]:
    """Short runs of lines that begin after a blank one at the margin. The oracle sorts out those that do not parse."""
    pieces = []
    for extension in language.extensions:
        for path in sorted(path for folder in folders for path in folder.rglob(f"*.{extension}") if path.is_file()):
            for piece in re.split(rf"\n\n+(?={language.piece_start})", path.read_text(errors="replace")):
                if 2 <= piece.count("\n") <= MAX_PIECE_LINES and len(piece) < 2000:
                    pieces.append(Piece(extension, language.frame.format(piece + "\n")))
    return pieces


def trees(command: list[str], pieces: list[Piece]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"f{index}.{piece.extension}" for index, piece in enumerate(pieces)]
        for path, piece in zip(paths, pieces, strict=True):
            path.write_bytes(piece.text.encode())
        found = corpus.run(command, Path(folder), "".join(f"{path}\n" for path in paths)).splitlines()
    assert len(found) == len(pieces)
    return found


def edited(text: str, draws: random.Random) -> str:
    """The text after one random edit. A pair of brackets or quotes counts as one."""

    def place(pattern: str) -> re.Match[str] | None:
        found = list(re.finditer(pattern, text))
        return draws.choice(found) if found else None

    def replaced(pattern: str, *choices: str) -> str:
        found = place(pattern)
        return text[: found.start()] + found.expand(draws.choice(choices)) + text[found.end() :] if found else text

    def without_brackets() -> str:
        found, depth = place(r"\("), 0
        for index in range(found.start(), len(text)) if found else []:
            depth += {"(": 1, ")": -1}.get(text[index], 0)
            if found and depth == 0:
                return text[: found.start()] + draws.choice(["", " "]) + text[found.end() : index] + text[index + 1 :]
        return text

    def with_brackets() -> str:
        found = place(r"(?<=[ (\[\n])\S")
        if not found:
            return text
        ends = [found.end() + each.start() for each in re.finditer(r"[ ,;:)\]\n]", text[found.end() :][:80])]
        end = draws.choice(ends or [found.end()])
        inside = draws.choice(["", "", "\n"])
        return f"{text[: found.start()]}({inside}{text[found.start() : end]}{inside}){text[end:]}"

    def reindented() -> str:
        lines = text.split("\n")
        first, shift = draws.randrange(len(lines)), draws.choice(["", " ", "    ", "\t"])
        for index in range(first, min(len(lines), first + draws.choice([1, 1, 2, 5, 50]))):
            lines[index] = shift + lines[index] if shift else re.sub(r"^(\t| {1,4})", "", lines[index])
        return "\n".join(lines)

    edits: list[Callable[[], str]] = [
        lambda: replaced(r"(?<=\S)(?=[^\w\s])|(?<=[^\w\s])(?=\S)", " ", " ", "\n", "\n    "),
        lambda: replaced(r"(?<=\S) +", "", "", "  ", "\t", "\n", "\n", "\n        ", " \\\n  "),
        lambda: replaced(r"\s*\n\s*(?=\S)", " ", " ", "", "\n\n"),
        lambda: replaced(r"\n", "\n\n", " \n", "\r\n", "\f\n", "\u00a0\n"),
        lambda: replaced(r"(?=\s*[)\]}>])", ",", ",", ",\n"),
        lambda: replaced(r",(?=\s*[)\]}>{])|(?<=,)|,$", "", ","),
        lambda: replaced(r"[,;]", "", "", "\n"),
        lambda: replaced(r"(?=\n| })", ";"),
        lambda: replaced(r"'([^'\n]*)'", r'"\1"'),
        lambda: replaced(r'"([^"\n]*)"', r"'\1'"),
        without_brackets,
        with_brackets,
        reindented,
    ]
    while (new := draws.choice(edits)()) == text:
        pass
    return new


def claimed(morsel: Path, olds: list[Piece], news: list[Piece]) -> list[bool]:
    """For each edit, whether the overview says that it changes only layout."""
    paths = [f"f{index}.{piece.extension}" for index, piece in enumerate(olds)]
    with scratch(morsel) as check:
        for pieces in olds, news:
            check.git("add", "--all")
            for path, piece in zip(paths, pieces, strict=True):
                (check.repository / path).write_bytes(piece.text.encode())
        reply = json.loads(check.call("git_diff", {"hunks": False, "max_tokens": 10**7}, "--json"))
    assert len(reply["files"]) == len(paths)
    folded = {each["path"] for each in reply.get("formatting", [])}
    noted = {each["path"] for each in reply["files"] if "whitespace only" in each.get("notes", [])}
    return [path in folded or path in noted for path in paths]


def try_language(name: str, edits: int, seed: int, folders: list[Path], morsel: Path) -> bool:
    language, draws = LANGUAGES[name], random.Random(seed)
    command, traps, real = language.oracle(), samples(language), real_pieces(language, folders)
    real = draws.sample(real, min(len(real), edits // 4))
    tree_of = dict(zip(traps + real, trees(command, traps + real), strict=True))
    assert all(tree_of[piece] != "error" for piece in traps), "a sample does not parse"
    real = [piece for piece in real if tree_of[piece] != "error"]

    tally = Counter[str]()
    while tally["told apart"] < edits:
        count = min(BATCH, 2 * (edits - tally["told apart"]) + 20)
        olds = [draws.choice(real if real and draws.random() < 0.75 else traps) for _ in range(count)]
        news = [Piece(old.extension, edited(old.text, draws)) for old in olds]
        for old, new, tree, is_claimed in zip(olds, news, trees(command, news), claimed(morsel, olds, news), strict=True):
            kind = "alike" if tree == tree_of[old] else "told apart"
            tally[kind] += 1
            tally[f"{kind}, folded"] += is_claimed
            if is_claimed and kind == "told apart":
                diff = difflib.unified_diff(old.text.split("\n"), new.text.split("\n"), n=1, lineterm="")
                print(f"{name}: folded, though the parser tells them apart:", *map(repr, list(diff)[3:]), sep="\n    ")
    print(
        f"{name}: folded {tally['told apart, folded']} of {tally['told apart']} edits that the parser tells apart, "
        f"and {tally['alike, folded']} of {tally['alike']} others"
    )
    return tally["told apart, folded"] == 0 and tally["alike, folded"] > 0


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"of {', '.join(LANGUAGES)}; by default all")
    parser.add_argument("--edits", type=int, default=10_000, help="how many edits the parser must tell apart")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from", dest="folders", type=Path, nargs="+", default=[], metavar="FOLDER")
    given = parser.parse_args()
    names = given.languages or list(LANGUAGES)
    results = [try_language(name, given.edits, given.seed, given.folders, given.morsel) for name in names]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
