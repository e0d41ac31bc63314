"""The time of searching Django's files, beside ripgrep."""

import re
from collections.abc import Callable
from functools import cache

import fixtures
from results import Comparison, expect
from servers import UNLIMITED, morsel_command
from turns import Contestant, process, race

COMMON_WORD = "request"
# One name that is defined once, and one that many classes define.
REFERENCES = {"force_str": "force_str", "Model.save": "save"}

Lines = set[tuple[str, int]]


@cache
def matching(pattern: str) -> Lines:
    """By a plain search of every text file."""
    repository, found = fixtures.release(), set()
    for path in fixtures.files_in(repository):
        content = path.read_bytes()
        if b"\0" not in content and re.search(pattern.encode(), content):
            lines = enumerate(content.split(b"\n"), 1)
            found |= {
                (str(path.relative_to(repository)), at) for at, line in lines if re.search(pattern.encode(), line)
            }
    return found


def morsel_lines(reply: str) -> Lines:
    found, path = set(), ""
    for line in reply.split("\n"):
        if number := re.match(r"(?: ?\[\S+\])? ?\??(\d+)\??:", line):
            found.add((path, int(number[1])))
        elif line.startswith("django/"):
            path = line.split()[0].rstrip(":")
    return found


def ripgrep(pattern: str) -> Contestant:
    def check(reply: str) -> None:
        found = {(path, int(number)) for path, number in re.findall(r"^([^:\n]+):(\d+):", reply, re.MULTILINE)}
        expect(found == matching(pattern), "finds other lines")

    return process("ripgrep", fixtures.release(), ["rg", "--line-number", pattern], check)


def beside_ripgrep(
    work: str, command: list[str], check: Callable[[str], None], pattern: str, target: float
) -> Comparison:
    matching(pattern)
    ours, baseline = race(process("morsel", fixtures.release(), command, check), ripgrep(pattern))
    return Comparison(work, ours, baseline, target)


def grep() -> list[Comparison]:
    def whole(kind: str, pattern: str) -> Comparison:
        def check(reply: str) -> None:
            expect(morsel_lines(reply) == matching(pattern), "finds other lines")

        command = morsel_command("grep_files", pattern=pattern, max_tokens=UNLIMITED)
        return beside_ripgrep(f"`grep_files`, {kind}", command, check, pattern, 1.3)

    def check_summary(reply: str) -> None:
        expect(re.search(rf"\b{len(matching(COMMON_WORD))}\b", reply), "gives a wrong total")

    summary = morsel_command("grep_files", pattern=COMMON_WORD)
    return [
        whole("one match", "Cannot filter a query"),
        whole("a regex", r"def get_\w+_display"),
        whole("a common word, every line", COMMON_WORD),
        beside_ripgrep("`grep_files`, a common word, the summary", summary, check_summary, COMMON_WORD, 1.3),
    ]


def find_code() -> list[Comparison]:
    def check(reply: str) -> None:
        paths = set(re.findall(r"^django/\S+", reply, re.MULTILINE))
        expect(paths and paths <= {path for path, _ in matching(f"(?i){COMMON_WORD}")}, "names files without the word")

    matching(f"(?i){COMMON_WORD}")
    command = morsel_command("find_code", query=COMMON_WORD)
    return [beside_ripgrep("`find_code`, a common word", command, check, COMMON_WORD, 4)]


def find_references() -> list[Comparison]:
    def compare(symbol: str, name: str) -> Comparison:
        pattern = rf"\b{name}\b"

        def check(reply: str) -> None:
            found = morsel_lines(reply)
            expect(found and found <= matching(pattern), "lists lines without the name")

        command = morsel_command("find_references", symbol=symbol, max_tokens=UNLIMITED)
        return beside_ripgrep(f"`find_references` of `{symbol}`", command, check, pattern, 4)

    return [compare(symbol, name) for symbol, name in REFERENCES.items()]
