"""Find the callers: every line that calls a function, with the function that the line is in."""

import ast
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import fixtures
from oracles import Symbol, spread, symbols, unseen, words
from results import Comparison, expect

from tasks.play import Case, compare
from tasks.serena import serena
from tasks.transcripts import Transcript

CASES_OF_EACH_KIND = 5
LEAST_CALLS = 3


@dataclass(frozen=True)
class Call:
    caller: str
    line: str


@dataclass(frozen=True)
class Callee(Case):
    folder: Path
    path: str
    function: Symbol
    calls: list[Call]

    @property
    def statement(self) -> str:
        return f"Who calls {self.function.qualified}, of {self.path}?"

    def prepare(self, scratch: Path) -> Path:
        return self.folder

    def check(self, transcript: Transcript) -> None:
        expect(not unseen([call.line for call in self.calls], transcript.seen), "leaves out a call")
        expect({call.caller for call in self.calls} <= words(transcript.seen), "does not name a caller")


def certain_calls(path: str, source: str) -> dict[tuple[str, str], list[Call]]:
    """By file and name of what they call: the calls on `self`, of an imported name, and of the file's own functions."""
    imported = {
        alias.name: f"{node.module.replace('.', '/')}.py"
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module and not node.level
        for alias in node.names
        if not alias.asname
    }
    found = defaultdict(list)
    for caller in symbols(source):
        inner = [node for node in ast.walk(caller.node) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
        # Tools differ, with reason, on what to call the caller in a nested function.
        if caller.is_class or len(inner) > 1:
            continue
        owner = caller.qualified.rpartition(".")[0]
        for node in (node for statement in caller.node.body for node in ast.walk(statement)):
            match node:
                case ast.Call(func=ast.Name(id=name, lineno=line)):
                    found[imported.get(name, path), name].append(Call(caller.name, caller.source[line - 1]))
                case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name, lineno=line)):
                    found[path, f"{owner}.{name}"].append(Call(caller.name, caller.source[line - 1]))
    return found


def callees() -> list[Callee]:
    """Half have a name of their own, and half share it with other definitions."""
    folder = fixtures.release()
    sources = {str(file.relative_to(folder)): file.read_text() for file in sorted(folder.glob("django/**/*.py"))}
    calls: dict[tuple[str, str], list[Call]] = defaultdict(list)
    for path, source in sources.items():
        for callee, own in certain_calls(path, source).items():
            calls[callee] += own
    defined = [(path, each) for path, source in sources.items() for each in symbols(source) if not each.is_class]
    namesakes = Counter(each.name for _, each in defined)
    cases = [Callee(folder, path, each, calls[path, each.qualified]) for path, each in defined]
    kinds = [
        [case for case in cases if len(case.calls) >= LEAST_CALLS and (namesakes[case.function.name] > 1) == is_shared]
        for is_shared in [False, True]
    ]
    return [case for kind in kinds for case in spread(kind, CASES_OF_EACH_KIND)]


def with_morsel(transcript: Transcript, case: Callee) -> None:
    command = f"morsel refs {case.function.qualified}"
    transcript.paged(command)
    if not case.is_done(transcript):
        transcript.paged(f"{command} --path {case.path}")


def with_git_grep(transcript: Transcript, case: Callee) -> None:
    """`-p` gives each hit's function. Sorting out the namesakes' calls costs it nothing here."""
    dot = r"\." if "." in case.function.qualified else r"\b"
    transcript.shell(f"git grep -np --heading '{dot}{case.function.name}(' '*.py'")


def with_tilth(transcript: Transcript, case: Callee) -> None:
    """It finds no call at all of some methods."""
    transcript.shell(f"tilth {case.function.name} --callers --full --expand=0")
    if not case.is_done(transcript):
        with_git_grep(transcript, case)


def with_serena(transcript: Transcript, case: Callee) -> None:
    arguments = {"name_path": "/" + case.function.qualified.replace(".", "/"), "relative_path": case.path}
    transcript.call(serena(case.folder), "find_referencing_symbols", arguments)


def callers() -> list[Comparison]:
    return compare(
        "find the callers",
        callees(),
        {
            "morsel": [with_morsel],
            "`git grep -p`": [with_git_grep],
            "tilth, `git grep -p`": [with_tilth],
            "Serena": [with_serena],
        },
    )
