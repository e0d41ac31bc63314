"""Find what to fix: from a bug report to the whole of the function that the real fix changed."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
import fixtures
from oracles import Symbol, symbol_in, unseen
from results import Comparison, expect

from tasks.play import Case, compare
from tasks.serena import serena
from tasks.transcripts import Transcript

# Bugs of Django 5.0: the report, two of its words to search for, and the function that a patch release changed.
REPORTS = [
    (
        "The admin's list_filter does not allow a lookup on a foreign key whose primary key is no AutoField",
        ("lookup", "list_filter"),
        ("contrib/admin/options.py", "BaseModelAdmin.lookup_allowed"),
    ),
    (
        "intcomma puts a comma before a negative number of three digits",
        ("intcomma", "comma"),
        ("contrib/humanize/templatetags/humanize.py", "intcomma"),
    ),
    (
        "urlize is very slow on a link that is followed by many brackets and punctuation marks",
        ("urlize", "punctuation"),
        ("utils/html.py", "Urlizer.trim_punctuation"),
    ),
    (
        "Checking an unusable password returns at once, so the timing reveals which users have one",
        ("password", "usable"),
        ("contrib/auth/hashers.py", "verify_password"),
    ),
    (
        "A very long language code makes the search for a supported language slow",
        ("language", "supported"),
        ("utils/translation/trans_real.py", "get_supported_language_variant"),
    ),
    (
        "A storage that saves a file does not validate its name against path traversal first",
        ("save", "storage"),
        ("core/files/storage/base.py", "Storage.save"),
    ),
    (
        "A failure to send the password reset mail is raised, which reveals who has an account",
        ("send.*mail", "reset"),
        ("contrib/auth/forms.py", "PasswordResetForm.send_mail"),
    ),
    (
        "floatformat takes much memory for a number with a huge exponent",
        ("floatformat", "exponent"),
        ("template/defaultfilters.py", "floatformat"),
    ),
]


@dataclass(frozen=True)
class Bug(Case):
    folder: Path
    report: str
    words: tuple[str, str]
    path: str
    function: Symbol

    @property
    def statement(self) -> str:
        return self.report

    def prepare(self, scratch: Path) -> Path:
        return self.folder

    def check(self, transcript: Transcript) -> None:
        expect(not unseen(self.function.lines, transcript.seen), "does not show the function")

    def hit_in(self, reply: str) -> int | None:
        """The first line of the function among those that a reply gives, each after the path of its file."""
        path = ""
        for line in reply.split("\n"):
            if named := re.match(r"[# ]*(\S+\.py)", line):
                path, line = named[1], line[named.end() :]
            number = re.match(r"[ :]?(\d+)", line)
            if number and path == self.path and self.function.start <= int(number[1]) <= self.function.end:
                return int(number[1])
        return None


def bugs() -> list[Bug]:
    folder, fixed = fixtures.release(), corpus.pypi("Django", "5.0.14")
    found = []
    for report, words, (path, name) in REPORTS:
        before, after = (symbol_in(top / "django" / path, name) for top in [folder, fixed])
        assert before.text != after.text, f"no fix changed {name}"
        found.append(Bug(folder, report, words, f"django/{path}", before))
    return found


def patterns(case: Bug) -> list[str]:
    """From the narrowest search to the widest."""
    one, other = case.words
    return [f"{one}.*{other}|{other}.*{one}", f"def .*{one}", f"def .*{other}", other, one]


def search(transcript: Transcript, case: Bug, commands: Sequence[str]) -> int | None:
    return next(filter(None, (case.hit_in(transcript.shell(command)) for command in commands)), None)


def widen(transcript: Transcript, case: Bug, line: int, read: Callable[[int, int], str], step: int) -> None:
    """Reads around a line, and then further by `step` each way, until the function has come whole."""
    first, last = case.function.node.lineno, case.function.end
    start, end = line if line <= first else max(1, line - step), line + step
    transcript.shell(read(start, end))
    while start > first or end < last:
        above = [read(max(1, start - step), start - 1)] if start > first else []
        below = [read(end + 1, end + step)] if end < last else []
        transcript.shell(*above, *below)
        start, end = start - step, end + step


def with_morsel(transcript: Transcript, case: Bug) -> None:
    finds = [f'morsel find "{case.report}"', f"morsel find '{' '.join(case.words)}'"]
    if line := search(transcript, case, [*finds, *(f"morsel grep -i '{each}'" for each in patterns(case))]):
        transcript.shell(f"morsel read {case.path}:{line}")


def with_ripgrep(transcript: Transcript, case: Bug, *, order: Sequence[int], step: int) -> None:
    commands = [f"rg -ni --heading -tpy '{patterns(case)[index]}' | head -80" for index in order]
    if not (line := search(transcript, case, commands)):
        return
    if line == case.function.node.lineno:
        # The hit shows the indentation, so sed can stop at the next definition.
        transcript.shell(f"sed -n '{line},/^{' ' * case.function.node.col_offset}[a-z@]/p' {case.path}")
    else:
        widen(transcript, case, line, lambda start, end: f"sed -n {start},{end}p {case.path}", step)


def with_tilth(transcript: Transcript, case: Bug) -> None:
    line = search(transcript, case, [f"tilth '/(?i){each}/' --glob '*.py'" for each in patterns(case)])
    if line:
        spans = [
            (int(start), int(end)) for start, end in re.findall(r"-> \[(\d+)-(\d+)\]", transcript.exchanges[-1][1])
        ]
        if span := next((each for each in spans if each[0] <= line and each[1] == case.function.end), None):
            transcript.shell(f"tilth {case.path} --section {span[0]}-{span[1]}")
        else:
            widen(transcript, case, line, lambda start, end: f"tilth {case.path} --section {start}-{end}", 30)


def with_serena(transcript: Transcript, case: Bug) -> None:
    server = serena(case.folder)
    for pattern in patterns(case):
        query = {"substring_pattern": f"(?i){pattern}", "paths_include_glob": "**/*.py", "multiline": False}
        reply = transcript.call(server, "search_for_pattern", query)
        hits = "\n".join(json.loads(reply).get(case.path, [])) if reply.startswith("{") else ""
        # It counts lines from 0.
        lines = [int(number) for number in re.findall(r"> *(\d+):", hits)]
        if line := next((each for each in lines if case.function.start <= each + 1 <= case.function.end), None):
            if line + 1 == case.function.node.lineno:
                name = {"name_path_pattern": case.function.name, "include_body": True}
                transcript.call(server, "find_symbol", name | {"relative_path": case.path})
            for step in range(30, 300, 60):
                if not case.is_done(transcript):
                    span = {"start_line": max(0, line - step), "end_line": line + step}
                    transcript.call(server, "read_file", {"relative_path": case.path} | span)
            return


def find() -> list[Comparison]:
    orders = [[0, 1, 2, 3, 4], [1, 2, 0, 3, 4], [2, 1, 0, 3, 4]]
    return compare(
        "find what to fix",
        bugs(),
        {
            "morsel": [with_morsel],
            "`rg`, `sed`": [partial(with_ripgrep, order=order, step=step) for order in orders for step in [20, 40]],
            "tilth": [with_tilth],
            "Serena": [with_serena],
        },
    )
