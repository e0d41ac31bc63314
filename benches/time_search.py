"""The time of searching Django's files, beside ripgrep."""

import re
from collections.abc import Callable
from functools import cache

import fixtures
from results import Comparison, expect
from servers import UNLIMITED, morsel_command
from turns import Contestant, process, race

COMMON_WORD = "request"
ISSUE = """Paginator.get_page() raises EmptyPage for an empty list when allow_empty_first_page is False

The documentation says that `get_page()` returns a valid page even if the page number is out of range or is not a number.
We use it in a list view, with the number from the request, so that a stale link never ends in a server error. After the
last object of a category was deleted, every request for that category failed.

```python
>>> from django.core.paginator import Paginator
>>> paginator = Paginator(Article.objects.filter(category=category).order_by("id"), 25, allow_empty_first_page=False)
>>> paginator.get_page(request.GET.get("page"))
django.core.paginator.EmptyPage: That page number is less than 1
```

The message is misleading too, since the number that we passed was 1. I would expect an empty page, or else a note in the
documentation that the caller must handle this exception.
"""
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
    def whole(kind: str, pattern: str, target: float = 1.3) -> Comparison:
        def check(reply: str) -> None:
            expect(morsel_lines(reply) == matching(pattern), "finds other lines")

        command = morsel_command("grep_files", pattern=pattern, max_tokens=UNLIMITED)
        return beside_ripgrep(f"`grep_files`, {kind}", command, check, pattern, target)

    def check_summary(reply: str) -> None:
        expect(re.search(rf"\b{len(matching(COMMON_WORD))}\b", reply), "gives a wrong total")

    summary = morsel_command("grep_files", pattern=COMMON_WORD)
    return [
        whole("one match", "Cannot filter a query"),
        whole("a regex", r"def get_\w+_display"),
        whole("a common word, every line", COMMON_WORD, 1.5),
        beside_ripgrep("`grep_files`, a common word, the summary", summary, check_summary, COMMON_WORD, 1.5),
    ]


def find_code() -> list[Comparison]:
    def check(reply: str) -> None:
        paths = set(re.findall(r"^django/\S+", reply, re.MULTILINE))
        expect(paths and paths <= {path for path, _ in matching(f"(?i){COMMON_WORD}")}, "names files without the word")

    def check_issue(reply: str) -> None:
        expect(reply.startswith("django/core/paginator.py"), "gives another file first")

    matching(f"(?i){COMMON_WORD}")
    command = morsel_command("find_code", query=COMMON_WORD)
    whole_issue = morsel_command("find_code", query=ISSUE)
    return [
        beside_ripgrep("`find_code`, a common word", command, check, COMMON_WORD, 4),
        beside_ripgrep("`find_code`, a whole issue", whole_issue, check_issue, COMMON_WORD, 4),
    ]


def find_references() -> list[Comparison]:
    def compare(symbol: str, name: str) -> Comparison:
        pattern = rf"\b{name}\b"

        def check(reply: str) -> None:
            found = morsel_lines(reply)
            expect(found and found <= matching(pattern), "lists lines without the name")

        command = morsel_command("find_references", symbol=symbol, max_tokens=UNLIMITED)
        return beside_ripgrep(f"`find_references` of `{symbol}`", command, check, pattern, 4)

    return [compare(symbol, name) for symbol, name in REFERENCES.items()]
