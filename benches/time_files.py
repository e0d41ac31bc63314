"""The time of reading and outlining files."""

import re
from collections.abc import Callable
from pathlib import Path

import fixtures
from oracles import symbols, words
from results import Comparison, expect
from servers import UNLIMITED, morsel_command
from turns import Contestant, process, race

FIRST_LINES = 1000
LAST_LINES = 100
CTAGS = ["ctags", "-f", "-", "--sort=no", "--fields=+ne"]


def naming(names: set[str]) -> Callable[[str], None]:
    def check(reply: str) -> None:
        missing = names - words(reply)
        expect(not missing, f"lacks {len(missing)} of {len(names)} names")

    return check


def check_first_page(source: str) -> Callable[[str], None]:
    start = "".join(source.splitlines(keepends=True)[:FIRST_LINES])
    check_names = naming({symbol.name for symbol in symbols(source)})

    def check(reply: str) -> None:
        expect(start in reply, "lacks the first lines")
        check_names(reply.partition(start)[2])

    return check


def read_with_outline() -> list[Comparison]:
    repository, path = fixtures.upgrade(), fixtures.MEDIUM_FILE
    source = (repository / path).read_text()
    check_names = naming({symbol.name for symbol in symbols(source)})
    ours, baseline = race(
        process("morsel", repository, morsel_command("read_file", path=path), check_first_page(source)),
        process("ctags", repository, [*CTAGS, path], check_names),
    )
    return [Comparison("`read_file` with outline, 2,556 lines of Python", ours, baseline, 1.5)]


def outline_c() -> list[Comparison]:
    repository, path = fixtures.c_file(), "sqlite3.c"
    # SQLite's style is regular enough for this to find its exported functions without a parser.
    head = re.compile(r"^SQLITE_(?:API|PRIVATE) [\w *]*?(\w+)\([^;(){}#]*\)\{$", re.MULTILINE)
    disabled = re.compile(r"^#if 0\b.*?^#endif", re.MULTILINE | re.DOTALL)
    source = disabled.sub(lambda block: "\n" * block[0].count("\n"), (repository / path).read_text())
    names = set(head.findall(source))
    # As C, ctags gives up early in this file.
    return [outline("a 9 MB C file, by a scanner", repository, path, names, 1, "--language-force=C++")]


def outline(what: str, folder: Path, path: str, names: set[str], target: float, *options: str) -> Comparison:
    whole = morsel_command("list_code_definition_names", path=path, max_tokens=UNLIMITED)
    ours, baseline = race(
        process("morsel", folder, whole, naming(names)),
        process("ctags", folder, [*CTAGS, *options, path], naming(names)),
    )
    return Comparison(f"outline of {what}", ours, baseline, target)


def outline_by_grammar() -> list[Comparison]:
    repository, comparisons = fixtures.grammar_files(), []
    for language, path, pattern in [
        ("Rust", "de.rs", r"^ {0,4}(?:pub )?fn (\w+)"),
        ("Ruby", "line_editor.rb", r"^ +def (\w+)"),
    ]:
        source = (repository / path).read_text()
        what = f"{len(source.splitlines()):,} lines of {language}, by a grammar"
        comparisons.append(outline(what, repository, path, set(re.findall(pattern, source, re.MULTILINE)), 1.2))
    return comparisons


def check_last_lines(total: int) -> Callable[[str], None]:
    end = "".join(map(fixtures.log_line, range(total - LAST_LINES + 1, total + 1)))
    return lambda reply: expect(end in reply and len(reply) < len(end) + 100, "gives other lines")


def last_lines(folder: Path, total: int) -> Contestant:
    command = morsel_command("read_file", path="server.log", start_line=total - LAST_LINES + 1)
    return process("morsel", folder, command, check_last_lines(total))


def log_tail() -> list[Comparison]:
    folder, total = fixtures.log(400)
    count = f"{total} server.log\n"
    ours, baseline, *others = race(
        last_lines(folder, total),
        process("`wc -l`", folder, ["wc", "-l", "server.log"], lambda reply: expect(reply == count, "miscounts")),
        process("`tail`, no line count", folder, ["tail", f"-n{LAST_LINES}", "server.log"], check_last_lines(total)),
    )
    return [Comparison("the last 100 lines of a 400 MB log", ours, baseline, 1.3, others)]
