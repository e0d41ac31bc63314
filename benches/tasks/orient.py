"""Orient in a repository: its top folders, and the files that hold its central definitions."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
import fixtures
from programs import PEERS, SETTINGS, locate, output
from results import Comparison, expect

from tasks.play import Case, compare
from tasks.transcripts import Transcript, first

# What an expert searches for, to list a file's public definitions.
PUBLIC = {
    "py": r"^(class|def) [^_]\w*",
    "rs": r"^pub (struct|enum|trait|type|fn) \w+",
    "ts": r"^export (class|function) \w+",
}
NOT_SOURCE = re.compile(r"(^|/)(tests?|examples|__tests__)/")


@dataclass(frozen=True)
class Project(Case):
    folder: Path
    extension: str
    # Known facts, which no script sees: each central definition, with the name of its file.
    central: dict[str, str]

    @property
    def statement(self) -> str:
        return f"Learn the top folders of this *.{self.extension} project, and where its central definitions are."

    def prepare(self, scratch: Path) -> Path:
        return self.folder

    def check(self, transcript: Transcript) -> None:
        folders = {each.name for each in self.folder.iterdir() if each.is_dir() and not each.name.startswith(".")}
        expect(folders <= set(re.findall(r"\w+", transcript.seen)), "leaves out a top folder")
        # A name belongs to the last file that was named before it.
        _, *parts = re.split(rf"([\w-]+\.{self.extension})\b", transcript.seen)
        named = zip(parts[::2], parts[1::2], strict=True)
        placed = {(word, file) for file, text in named for word in re.findall(r"\w+", text)}
        expect(placed >= set(self.central.items()), "does not place a central definition")


def project(name: str, package: Path, extension: str, central: dict[str, str]) -> Project:
    def fill(folder: Path) -> None:
        # What a package has built is not in its repository.
        shutil.copytree(package, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
        fixtures.commit(folder, f"Import {name}")

    files = {definition: f"{file}.{extension}" for file, names in central.items() for definition in names.split()}
    return Project(fixtures.repository(name, fill), extension, files)


def projects() -> list[Project]:
    httpx = {
        "_client": "Client AsyncClient",
        "_models": "Request Response",
        "_urls": "URL",
        "_config": "Timeout",
        "_auth": "Auth",
        "default": "HTTPTransport",
    }
    toml_edit = {
        "document": "DocumentMut",
        "item": "Item",
        "table": "Table",
        "value": "Value",
        "array": "Array",
        "inline_table": "InlineTable",
        "array_of_tables": "ArrayOfTables",
        "key": "Key",
    }
    query = {
        "queryClient": "QueryClient",
        "query": "Query",
        "queryCache": "QueryCache",
        "queryObserver": "QueryObserver",
        "mutation": "Mutation",
        "mutationCache": "MutationCache",
        "mutationObserver": "MutationObserver",
        "retryer": "createRetryer",
    }
    return [
        project("httpx", corpus.pypi("httpx", "0.28.1", source=True), "py", httpx),
        project("toml_edit", corpus.crate("toml_edit", "0.22.22"), "rs", toml_edit),
        project("query-core", corpus.npm("@tanstack/query-core", "5.62.0"), "ts", query),
    ]


def open_in_turn(
    transcript: Transcript, case: Project, paths: list[str], commands: Callable[[list[str]], list[str]], batch: int
) -> None:
    source = [path for path in paths if not NOT_SOURCE.search(path)]
    for start in range(0, len(source), batch):
        if not case.is_done(transcript):
            transcript.shell(*commands(source[start : start + batch]))


def paths_in_tree(reply: str, extension: str) -> list[str]:
    """The files of a listing that indents them under their folders."""
    paths: list[str] = []
    folders: list[tuple[int, str]] = []
    for indent, name in re.findall(rf"^( *)([\w./-]+(?:/|\.{extension}))(?=[:\s])", reply, re.MULTILINE):
        folders = [each for each in folders if each[0] < len(indent)]
        if name.endswith("/"):
            folders.append((len(indent), name))
        else:
            paths.append("".join(folder for _, folder in folders) + name)
    return paths


def with_morsel(transcript: Transcript, case: Project) -> None:
    reply = transcript.shell("morsel ls --depth 1", "morsel outline .")
    paths = paths_in_tree(reply, case.extension)
    open_in_turn(transcript, case, paths, lambda some: [f"morsel outline {path} --depth 1" for path in some], 5)


def with_morsel_pages(transcript: Transcript, case: Project) -> None:
    reply = transcript.shell("morsel ls --depth 1", "morsel outline .")
    if not case.is_done(transcript):
        transcript.paged(first(r"^next: (.*)", reply)[1])


def searching(case: Project) -> Callable[[list[str]], list[str]]:
    return lambda paths: [f"rg -oH --heading '{PUBLIC[case.extension]}' {' '.join(paths)}"]


def with_ripgrep(transcript: Transcript, case: Project, *, batch: int) -> None:
    """The largest files first."""
    sizes = f"git ls-files '*.{case.extension}' | grep -v test | xargs wc -l | sort -rn | head -40"
    paths = re.findall(rf"\d (\S+\.{case.extension})$", transcript.shell("ls", sizes), re.MULTILINE)
    open_in_turn(transcript, case, paths, searching(case), batch)


def with_one_search(transcript: Transcript, case: Project) -> None:
    transcript.shell("ls", f"rg -o --heading -g '*.{case.extension}' -g '!*test*' '{PUBLIC[case.extension]}'")


def with_tilth(transcript: Transcript, case: Project) -> None:
    paths = paths_in_tree(transcript.shell("tilth --map"), case.extension)
    open_in_turn(transcript, case, paths, searching(case), 10)


def with_aider(transcript: Transcript, case: Project) -> None:
    """aider sends its map unasked, so nothing is counted as sent."""
    locate("aider")
    python = str(PEERS["aider"].bin / "python")
    transcript.record("", output(case.folder, python, str(SETTINGS / "aider_map.py"), "1024"))
    if not case.is_done(transcript):
        with_one_search(transcript, case)


def orient() -> list[Comparison]:
    return compare(
        "orient in a repository",
        projects(),
        {
            "morsel": [with_morsel, with_morsel_pages],
            "`ls`, `rg`": [with_one_search, *(partial(with_ripgrep, batch=batch) for batch in [5, 10])],
            "tilth's map, `rg`": [with_tilth],
            "aider's map, `rg`": [with_aider],
        },
    )
