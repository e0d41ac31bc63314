"""The repositories that the contestants work in, built once from pinned packages under target/corpus."""

import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import corpus
from oracles import hunks
from programs import git, output

MEDIUM_FILE = "django/contrib/admin/options.py"
FILES_PER_FOLDER = 100


def old_release() -> Path:
    return corpus.pypi("Django", "4.2")


def new_release() -> Path:
    return corpus.pypi("Django", "5.0")


def repository(name: str, fill: Callable[[Path], None]) -> Path:
    """The repository that `fill` makes, with its branch and index as they were then, whatever a run has left."""

    def make(work: Path) -> Path:
        folder = work / "repository"
        git(work, "init", "--quiet", "--initial-branch=main", folder.name)
        # Housekeeping in the background would be timed with whoever runs next.
        git(folder, "config", "gc.auto", "0")
        git(folder, "config", "maintenance.auto", "false")
        fill(folder)
        git(folder, "tag", "start")
        git(folder, "gc", "--quiet")
        # Git reads a file again and again for as long as it is as new as the index.
        for path in files_in(folder):
            os.utime(path, (0, 1_700_000_000))
        git(folder, "reset", "--quiet", "--refresh")
        return folder

    folder = corpus.cached(f"bench-{name}", make)
    reset(folder)
    return folder


def reset(folder: Path) -> None:
    """Takes back all staging and commits, and what morsel has noted. The work tree stays."""
    git(folder, "reset", "--quiet", "--refresh", "start")
    shutil.rmtree(folder / ".git" / "morsel", ignore_errors=True)


def restore(folder: Path) -> None:
    """As `reset`, and the work tree too, for a repository that began with nothing uncommitted."""
    git(folder, "reset", "--quiet", "--hard", "start")
    reset(folder)


def files_in(folder: Path) -> list[Path]:
    tops = [top for top in folder.iterdir() if top.name != ".git"]
    return sorted(path for top in tops for path in [top, *top.rglob("*")] if path.is_file())


def commit(folder: Path, message: str, *paths: str) -> None:
    git(folder, "add", "--all", "--", *paths)
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)


def lay(release: Path, folder: Path) -> None:
    shutil.rmtree(folder / "django", ignore_errors=True)
    shutil.copytree(release / "django", folder / "django")


def fill_upgrade(folder: Path) -> None:
    lay(old_release(), folder)
    commit(folder, "Import Django 4.2")
    lay(new_release(), folder)


def upgrade() -> Path:
    """One release of Django committed, and the next laid over it."""
    return repository("upgrade", fill_upgrade)


def release() -> Path:
    """Django 5.0, committed."""

    def fill(folder: Path) -> None:
        lay(new_release(), folder)
        # With this, `git grep -p` knows a method from its class.
        (folder / ".git/info/attributes").write_text("*.py diff=python\n")
        commit(folder, "Import Django 5.0")

    return repository("release", fill)


def separate_hunks(folder: Path, path: str) -> int:
    """How many hunks a file has, if each is one run of changed lines to every contestant, and else 0."""
    runs = hunks(folder, "--", path)
    are_apart = git(folder, "diff", "--", path).count("\n@@ ") == len(runs)
    return len(runs) if are_apart and runs == hunks(folder, "--histogram", "--", path) else 0


def c_file() -> Path:
    """SQLite's 9 MB amalgamation."""

    def fill(folder: Path) -> None:
        shutil.copy(corpus.crate("libsqlite3-sys", "0.30.1") / "sqlite3" / "sqlite3.c", folder)
        commit(folder, "Import SQLite")

    return repository("c-file", fill)


def grammar_files() -> Path:
    """serde_json's `de.rs`, and Reline's `line_editor.rb`."""

    def fill(folder: Path) -> None:
        shutil.copy(corpus.crate("serde_json", "1.0.133") / "src" / "de.rs", folder)
        shutil.copy(next(corpus.debian("libruby3.1").rglob("reline/line_editor.rb")), folder)
        commit(folder, "Import two long files")

    return repository("grammar-files", fill)


def large_json() -> Path:
    """`records.json`, of 23 MB."""

    def fill(folder: Path) -> None:
        commit(folder, "Start")
        records = {
            f"key_{number}": {"id": number, "note": log_line(number)[:60], "tags": ["a", "b"]}
            for number in range(146_000)
        }
        (folder / "records.json").write_text(json.dumps(records, indent=2))

    return repository("json", fill)


def log_line(number: int) -> str:
    """100 bytes."""
    return (
        f"2024-01-01T00:00:00Z INFO request {number:09} served in {number * 7919 % 1000:03} ms ".ljust(99, ".") + "\n"
    )


def log(megabytes: int) -> tuple[Path, int]:
    """A folder with `server.log`, and the log's number of lines."""
    lines = megabytes * 10_000

    def fill(folder: Path) -> None:
        commit(folder, "Start")
        with (folder / "server.log").open("w") as file:
            file.writelines(map(log_line, range(1, lines + 1)))

    return repository(f"log-{megabytes}", fill), lines


def long_module(copies: int) -> Path:
    """`module.py`: Django's `options.py`, so many times over."""

    def fill(folder: Path) -> None:
        (folder / "module.py").write_text((new_release() / MEDIUM_FILE).read_text() * copies)
        commit(folder, "Add the module")

    return repository(f"module-{copies}", fill)


def function(number: int, *, edited: bool) -> str:
    """Ten lines, which keeps the hunks of two neighbours apart."""
    steps = "".join(f"    value = step_{step}(value, {number})\n" for step in range(6))
    return f"def task_{number}(value):\n{steps}    return {'checked' if edited else 'plain'}(value, {number})\n\n\n"


def many_hunks(count: int) -> Path:
    """`tasks.py`, with one edited line in each of `count` functions."""

    def fill(folder: Path) -> None:
        (folder / "tasks.py").write_text("".join(function(number, edited=False) for number in range(count)))
        commit(folder, "Add the tasks")
        (folder / "tasks.py").write_text("".join(function(number, edited=True) for number in range(count)))

    return repository(f"hunks-{count}", fill)


def task_path(number: int) -> str:
    return f"group_{number // FILES_PER_FOLDER:04}/task_{number:06}.py"


def import_commits(folder: Path, branch: str, commits: Sequence[Mapping[str, str]], parent: str = "") -> None:
    """A commit for each set of texts by path. `git add` would write each as an object of its own, which takes minutes."""
    stream = []
    for number, files in enumerate(commits):
        message = f"Step {number}"
        stream.append(f"commit refs/heads/{branch}\ncommitter Benchmark <bench@example.com> 1700000000 +0000\n")
        stream.append(f"data {len(message)}\n{message}\n" + (f"from {parent}^0\n" if parent and not number else ""))
        stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items()]
    output(folder, "git", "fast-import", "--quiet", stdin="".join(stream).encode())


def many_files(count: int) -> Path:
    """`count` files of one function each. Every tenth has an edited line."""

    def fill(folder: Path) -> None:
        import_commits(folder, "main", [{task_path(number): function(number, edited=False) for number in range(count)}])
        for number in range(count):
            (folder / task_path(number)).parent.mkdir(exist_ok=True)
            (folder / task_path(number)).write_text(function(number, edited=number % 10 == 0))

    return repository(f"files-{count}", fill)


def many_commits(count: int, *, same_files: bool = False) -> Path:
    """On `topic`, `count` commits that each edit one of ten functions in a file. `main` has moved on by another file, or
    with `same_files` by a line at the top of each."""

    def text(file: int, edits: int) -> str:
        return "".join(function(10 * file + index, edited=index < edits) for index in range(10))

    def fill(folder: Path) -> None:
        import_commits(folder, "fork", [{task_path(file): text(file, 0) for file in range(count // 10)}])
        headed = {task_path(file): "import steps\n\n" + text(file, 0) for file in range(count // 10)}
        import_commits(folder, "main", [headed if same_files else {"notes.txt": "Notes\n"}], "fork")
        steps = [{task_path(number // 10): text(number // 10, number % 10 + 1)} for number in range(count)]
        import_commits(folder, "topic", steps, "fork")
        git(folder, "checkout", "--quiet", "--force", "topic")

    return repository(f"commits-{count}" + "-same" * same_files, fill)


def many_conflicts(count: int) -> Path:
    """`main` and `topic` edit the same line in each of `count` functions, ten to a file."""

    def side(word: str) -> list[dict[str, str]]:
        functions = [function(number, edited=False).replace("plain", word) for number in range(count)]
        return [{task_path(start): "".join(functions[start : start + 10]) for start in range(0, count, 10)}]

    def fill(folder: Path) -> None:
        import_commits(folder, "fork", side("plain"))
        import_commits(folder, "main", side("checked"), "fork")
        import_commits(folder, "topic", side("logged"), "fork")
        git(folder, "checkout", "--quiet", "--force", "main")

    return repository(f"conflicts-{count}", fill)


def large_conflict(separator: str) -> Path:
    """`main` and `topic` differ at the start of `bundle.js`, which has 12 MB of statements with `separator` between them."""

    def fill(folder: Path) -> None:
        statements = separator.join(f'var a{number} = f({number}, "x");' for number in range(420_000))
        for branch, parent in [("fork", ""), ("main", "fork"), ("topic", "fork")]:
            import_commits(folder, branch, [{"bundle.js": f'var v = "{branch}";{separator}{statements}\n'}], parent)
        git(folder, "checkout", "--quiet", "--force", "main")

    return repository(f"large-conflict-{ord(separator)}", fill)


def many_moves(count: int) -> Path:
    """The last commit moves half of `count` functions to another file."""

    def fill(folder: Path) -> None:
        functions = [function(number, edited=False) for number in range(count)]
        halves = {"tasks.py": "".join(functions[::2]), "moved.py": "".join(functions[1::2])}
        import_commits(folder, "main", [{"tasks.py": "".join(functions)}, halves])
        git(folder, "checkout", "--quiet", "--force", "main")

    return repository(f"moves-{count}", fill)
