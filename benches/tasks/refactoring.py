"""Review a refactoring: see which files it touches, and the one edit in it that changes behaviour."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fixtures
from oracles import hunks, spread, symbols, unseen
from programs import git, output
from results import Comparison, expect

from tasks.branches import base, copy_of
from tasks.play import Case, compare
from tasks.transcripts import Transcript

# Where a rename or a new layout is declared, the words that changed, each once with a count.
WORD_TALLY = "git show --word-diff=porcelain --word-diff-regex='\\w+|[^ ]' | grep '^[+-][^+-]' | sort | uniq -c"
# Where a move is declared, the lines that did not just move.
UNMOVED = "git show -U0 --color --color-moved=plain | grep -v '\\[1;3[56]m' | sed 's/\\x1b[^m]*m//g'"


def rename(folder: Path) -> None:
    for file in folder.glob("django/**/*.py"):
        file.write_text(re.sub(r"\bimport_string\b", "import_dotted", file.read_text()))


def move(folder: Path) -> None:
    """The second half of a module, which then imports it back."""
    old = folder / "django/utils/text.py"
    source = old.read_text()
    tops = [each for each in symbols(source) if "." not in each.qualified]
    lines, moved = source.splitlines(keepends=True), tops[len(tops) // 2 :]
    imports = [line for line in lines if line.startswith(("import ", "from "))]
    old.with_name("strings.py").write_text("".join([*imports, "\n\n", *lines[moved[0].start - 1 :]]))
    names = "".join(f"    {each.name},\n" for each in moved if not each.name.startswith("_"))
    old.write_text("".join([*lines[: moved[0].start - 1], f"from django.utils.strings import (\n{names})\n"]))


def reformat(folder: Path) -> None:
    ruff = str(Path(sys.executable).with_name("ruff"))
    output(folder, ruff, "format", "--isolated", "--no-cache", "--line-length=120", "django/http")


@dataclass(frozen=True)
class Refactoring(Case):
    subject: str
    make: Callable[[Path], None]
    expert_filter: str

    @property
    def statement(self) -> str:
        return f"The last commit says '{self.subject}'. Which files does it touch, and does it change behaviour?"

    def prepare(self, scratch: Path) -> Path:
        """The edit negates a condition, in the middle one of the hunks that have one in or beside them."""
        folder = copy_of(base(), scratch)
        self.make(folder)
        git(folder, "add", "--all")
        conditions = []
        for path in git(folder, "diff", "--cached", "--name-only").split():
            lines = (folder / path).read_text().split("\n")
            diff = git(folder, "diff", "--cached", "-U1", "--", path)
            for start, count in re.findall(r"^@@ \S+ \+(\d+),(\d+)", diff, re.MULTILINE):
                near = range(int(start) - 1, int(start) - 1 + int(count))
                conditions += [(path, index) for index in near if re.match(r" +if (?!not)\w.*:$", lines[index])]
        [(path, index)] = spread(conditions, 1)
        lines = (folder / path).read_text().split("\n")
        lines[index] = lines[index].replace("if ", "if not ", 1)
        (folder / path).write_text("\n".join(lines))
        (scratch / "edit").write_text(lines[index])
        fixtures.commit(folder, self.subject)
        return folder

    def check(self, transcript: Transcript) -> None:
        paths = {hunk.path for hunk in hunks(transcript.folder, "HEAD^", "HEAD")}
        expect(all(Path(path).name in transcript.seen for path in paths), "leaves out a file")
        edit = (transcript.folder.parent / "edit").read_text()
        expect(not unseen([edit], transcript.seen), "does not show the edit")


REFACTORINGS = [
    Refactoring("Rename import_string to import_dotted", rename, WORD_TALLY),
    Refactoring("Move the string helpers out of text.py", move, UNMOVED),
    Refactoring("Format django/http to 120 columns", reformat, WORD_TALLY),
]


def with_morsel(transcript: Transcript, case: Refactoring) -> None:
    transcript.paged("morsel show HEAD")
    if not case.is_done(transcript):
        transcript.paged("morsel diff --revision HEAD")


def with_git(transcript: Transcript, _: Refactoring, *, options: str) -> None:
    transcript.shell(f"git show --oneline {options}")


def with_filters(transcript: Transcript, case: Refactoring) -> None:
    """A tally shows that a `not` came in, and a search then shows where."""
    reply = transcript.shell("git show --oneline --name-only", case.expert_filter)
    if not case.is_done(transcript) and re.search(r"\+.*\bnot\b", reply):
        transcript.shell(r"git show -U0 | grep -E '^\+\+\+|^[+-].*\bnot\b'")


def with_tilth(transcript: Transcript, case: Refactoring) -> None:
    transcript.shell("tilth diff HEAD~1..HEAD")
    if not case.is_done(transcript):
        transcript.shell("git show --oneline -U0")


def refactoring() -> list[Comparison]:
    return compare(
        "review a refactoring",
        REFACTORINGS,
        {
            "morsel": [with_morsel],
            "`git show -U0`": [partial(with_git, options=each) for each in ["-U0", "-U0 -w"]],
            "git, with a filter made for the commit": [with_filters],
            "tilth, git": [with_tilth],
        },
    )
