"""The time of a diff that says what is left to do, beside one search by ripgrep. The repository is Django with its tests."""

import ast
import random
import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import corpus
import fixtures
from programs import git
from results import Comparison, expect
from turns import Contestant, process, race, timed

ORDINARY_EDITS = 9
MANY_SIGNATURES = 50


def with_tests() -> Path:
    def fill(folder: Path) -> None:
        for name in "django", "tests":
            shutil.copytree(corpus.pypi("Django", "5.0", source=True) / name, folder / name)
        fixtures.commit(folder, "Import Django 5.0")

    folder = fixtures.repository("with-tests", fill)
    fixtures.restore(folder)
    return folder


@dataclass(frozen=True)
class Function:
    path: Path
    node: ast.FunctionDef

    def add_statement(self) -> None:
        last = self.node.body[-1]
        self.insert(last.lineno, last.col_offset, "assert True\n" + " " * last.col_offset)

    def add_parameter(self) -> None:
        last = self.node.args.args[-1]
        self.insert(last.end_lineno or 0, last.end_col_offset or 0, ", added")

    def insert(self, line: int, column: int, text: str) -> None:
        lines = self.path.read_bytes().split(b"\n")
        lines[line - 1] = lines[line - 1][:column] + text.encode() + lines[line - 1][column:]
        self.path.write_bytes(b"\n".join(lines))


def draw_functions(repository: Path, count: int) -> list[Function]:
    """One function or method from each of `count` files, drawn at random. It has parameters, and none with a default."""
    draws, found = random.Random(0), list[Function]()
    paths = sorted((repository / "django").rglob("*.py"))
    for path in draws.sample(paths, len(paths)):
        nodes = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.FunctionDef)]
        nodes = [node for node in nodes if node.args.args and not node.args.defaults]
        if nodes:
            found.append(Function(path, draws.choice(nodes)))
        if len(found) == count:
            break
    return found


def ripgrep(repository: Path) -> Contestant:
    def check(reply: str) -> None:
        expect("django/utils/encoding.py" in reply, "misses the definition")

    return process("ripgrep", repository, ["rg", "--line-number", "--word-regexp", "force_str"], check)


def ordinary_edits() -> list[Comparison]:
    repository = with_tests()
    functions = draw_functions(repository, ORDINARY_EDITS)

    def compare(work: str, edit: Callable[[Function], None], added: str) -> Comparison:
        def check(reply: str) -> None:
            expect(added in reply, "lacks the edit")

        def attempt() -> float:
            seconds = []
            for function in functions:
                edit(function)
                seconds.append(timed(repository, ["morsel", "diff"], check))
                git(repository, "checkout", "--quiet", "--", str(function.path))
            return statistics.median(seconds)

        ours, baseline = race(Contestant("morsel", attempt), ripgrep(repository))
        return Comparison(f"`morsel diff`, {work}", ours, baseline, 4)

    return [
        compare("a new line in one function", Function.add_statement, "assert True"),
        compare("a new parameter of one function", Function.add_parameter, ", added"),
    ]


def many_signatures() -> list[Comparison]:
    repository = with_tests()
    for function in draw_functions(repository, MANY_SIGNATURES):
        function.add_parameter()

    def check_calls(reply: str) -> None:
        expect("calls not updated" in reply, "names no call")

    def check_stat(reply: str) -> None:
        expect(f"{MANY_SIGNATURES} files" in reply and "not updated" not in reply, "gives more or less than the files")

    whole, stat, baseline = race(
        process("morsel", repository, ["morsel", "show", "--status", "unstaged"], check_calls),
        process("morsel", repository, ["morsel", "show", "--status", "unstaged", "--stat"], check_stat),
        ripgrep(repository),
    )
    fixtures.restore(repository)
    work = f"the overview of {MANY_SIGNATURES} changed signatures"
    return [Comparison(work, whole, baseline, 15), Comparison(f"{work}, with `--stat`", stat, baseline, 4)]
