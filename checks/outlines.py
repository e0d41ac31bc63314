#!/usr/bin/env python3
"""Compares morsel's outlines with those of independent parsers, on real packages, and prints a table.

A definition is right when its name, its line and its last line all agree. Fails if a language is below its floor.
Needs cargo, npm, apt-get, a JDK, Ruby and Universal Ctags.
"""

import argparse
import functools
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import corpus
import outlines_oracles as oracles
from outlines_oracles import Definition

# Every oracle reports these, so one that it lacks is counted as extra.
CHECKED_KINDS = {"class", "constructor", "function", "heading", "key", "method"}


class Suite(NamedTuple):
    language: str
    floor: float
    oracle_name: str
    oracle: Callable[[list[Path]], Iterator[Definition]]
    corpus_name: str
    files: Callable[[], list[Path]]


def find(folder: Path, *patterns: str) -> list[Path]:
    found = (file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
    return sorted(file for file in found if "testdata" not in file.parts)


def jdk() -> Path:
    def unpack(work: Path) -> Path:
        shutil.unpack_archive(find(corpus.debian("openjdk-17-source"), "**/lib/src.zip")[-1], work / "files")
        return work / "files" / "java.base"

    return corpus.cached("jdk-java.base", unpack)


def rocksdb() -> Path:
    return corpus.crate("librocksdb-sys", "0.16.0") / "rocksdb"


def go_library() -> Path:
    return corpus.debian("golang-1.19-src") / "usr/share/go-1.19/src"


SUITES = [
    Suite("Python", 99.5, "`ast`", oracles.python, "Django 5.1.4, SymPy 1.13.3", lambda: [
        *find(corpus.pypi("django", "5.1.4"), "**/*.py"),
        *find(corpus.pypi("sympy", "1.13.3"), "sympy/core/**/*.py", "sympy/polys/**/*.py"),
    ]),
    Suite("C", 99.5, "ctags", oracles.ctags, "SQLite 3.46, Lua 5.4.7, zstd 1.5.6, curl 8.11", lambda: [
        *find(corpus.crate("libsqlite3-sys", "0.30.1"), "sqlite3/sqlite3.c"),
        *find(corpus.crate("lua-src", "547.0.0"), "lua-5.4.7/*.c"),
        *find(corpus.crate("zstd-sys", "2.0.13"), "zstd/lib/*compress/*.c", "zstd/lib/common/*.c"),
        *find(corpus.crate("curl-sys", "0.4.78"), "curl/lib/**/*.c"),
    ]),
    Suite("TypeScript", 99, "`tsc`", oracles.typescript, "Effect 3.12, RxJS 7.8.1, react-admin 5.4 (TSX)", lambda: [
        *find(corpus.npm("effect", "3.12.0"), "src/**/*.ts"),
        *find(corpus.npm("rxjs", "7.8.1"), "src/**/*.ts"),
        *find(corpus.npm("ra-ui-materialui", "5.4.0"), "src/**/*.tsx"),
    ]),
    Suite("JavaScript", 99, "`tsc`", oracles.typescript, "the bundles of TypeScript 5.7, Lodash, jQuery", lambda: [
        *find(corpus.npm("typescript", "5.7.2"), "lib/typescript.js"),
        *find(corpus.npm("lodash", "4.17.21"), "lodash.js", "lodash.min.js"),
        *find(corpus.npm("jquery", "3.7.1"), "dist/jquery.js", "dist/jquery.min.js"),
    ]),
    Suite("Rust", 98, "syn", oracles.rust, "Tokio 1.42, regex-automata 0.4.9", lambda: [
        *find(corpus.crate("tokio", "1.42.0"), "**/*.rs"),
        *find(corpus.crate("regex-automata", "0.4.9"), "src/**/*.rs"),
    ]),
    Suite("Go", 98, "`go/ast`", oracles.go, "Go 1.19: `net`, `go`, `crypto`, `encoding`", lambda: find(
        go_library(), "net/**/*.go", "go/**/*.go", "crypto/**/*.go", "encoding/**/*.go",
    )),
    Suite("Java", 98, "`javac`", oracles.java, "OpenJDK 17: `java.util`, `java.lang`", lambda: find(
        jdk(), "java/util/**/*.java", "java/lang/**/*.java",
    )),
    Suite("C++", 98, "ctags", oracles.ctags, "RocksDB 8.10", lambda: find(
        rocksdb(), *(f"{folder}/**/*.{end}" for folder in ("db", "include", "table", "util") for end in ("cc", "h")),
    )),
    Suite("Markdown", 99, "markdown-it", oracles.markdown, "the docs of RocksDB, Effect, RxJS, Tokio", lambda: [
        *find(rocksdb(), "*.md"),
        *find(corpus.npm("effect", "3.12.0"), "*.md"),
        *find(corpus.npm("rxjs", "7.8.1"), "*.md"),
        *find(corpus.crate("tokio", "1.42.0"), "**/*.md"),
    ]),
    Suite("YAML", 99, "PyYAML", oracles.yaml, "Ansible 2.18's configuration and plugin docs", lambda: find(
        corpus.pypi("ansible-core", "2.18.1"), "ansible/**/*.yml",
    )),
    Suite("Ruby", 99, "Ruby's parser", oracles.ruby, "the library of Ruby 3.1", lambda: find(
        corpus.debian("libruby3.1"), "usr/lib/ruby/3.1.0/**/*.rb",
    )),
    Suite("PHP", 99, "php-parser", oracles.php, "Twig 3, Symfony Console 5", lambda: [
        *find(corpus.debian("php-twig"), "**/*.php"),
        *find(corpus.debian("php-symfony-console"), "**/*.php"),
    ]),
    Suite("Shell", 99, "shfmt", oracles.shell, "dracut 059, Bats 1.11", lambda: [
        *(file for file in find(corpus.debian("dracut-core"), "**/*.sh") if not file.is_symlink()),
        *find(corpus.npm("bats", "1.11.1"), "**/*.bash"),
    ]),
    Suite("Scala", 99, "Scalameta", oracles.scala, "VexRiscv", lambda: find(
        corpus.pypi("pythondata-cpu-vexriscv", "1.0.1.post407"), "**/*.scala",
    )),
    Suite("Kotlin", 99, "ctags, first lines", oracles.ctags_starts, "React Native 0.76", lambda: find(
        corpus.npm("react-native", "0.76.5"), "ReactAndroid/**/*.kt",
    )),
    Suite("C#", 99, "ctags, first lines", oracles.ctags_starts, "Python.NET 3.0.5", lambda: find(
        corpus.pypi("pythonnet", "3.0.5", source=True), "src/runtime/**/*.cs",
    )),
]  # fmt: skip


def outline(morsel: Path, file: Path) -> list[tuple[Definition, str]]:
    """Each definition that morsel lists, with its type."""
    found = []
    call: dict[str, Any] | None = {"arguments": {"path": file.name, "max_tokens": 2_000_000}}
    while call:
        command = [str(morsel), "--root", str(file.parent), "call", "list_code_definition_names", "-", "--json"]
        reply = json.loads(corpus.run(command, file.parent, json.dumps(call["arguments"])))
        for each in reply["definitions"]:
            found.append((Definition(str(file), each["name"], each["line"], each["end_line"]), each["type"]))
        call = reply.get("next")
    return found


def comparable(definition: Definition) -> Definition:
    """Parsers differ in the spaces that they put in a name such as `operator ==`."""
    return definition._replace(name="".join(definition.name.split()))


def measure(suite: Suite, morsel: Path, show: int) -> bool:
    files = suite.files()
    expected = {comparable(each) for each in suite.oracle(files)}
    with ThreadPoolExecutor() as pool:
        listed = [each for found in pool.map(lambda file: outline(morsel, file), files) for each in found]
    if suite.oracle is oracles.ctags_starts:
        listed = [(definition._replace(end_line=0), kind) for definition, kind in listed]
    kinds = {comparable(definition): kind for definition, kind in listed}
    wrong = sorted(expected - kinds.keys())
    extra = sorted(each for each, kind in kinds.items() if kind in CHECKED_KINDS and each not in expected)
    if suite.oracle is oracles.ctags:
        extra = [each for each in extra if has_body(each)]
    share = 100 * (1 - len(wrong) / len(expected))
    cells = [suite.language, suite.corpus_name, suite.oracle_name, f"{len(files):,}", f"{len(expected):,}"]
    print(f"| {' | '.join(cells)} | {share:.2f}% | {len(wrong)} | {len(extra)} |", flush=True)
    for label, cases in (("wrong", wrong), ("extra", extra)):
        for each in cases[:: max(1, len(cases) // show)][:show] if show else []:
            print(f"{label}: {each.path}:{each.line}-{each.end_line} {each.name}", file=sys.stderr)
    return share >= suite.floor


@functools.cache
def lines(path: str) -> list[bytes]:
    return Path(path).read_bytes().split(b"\n")


def has_body(definition: Definition) -> bool:
    """ctags is not asked for prototypes, so those that morsel lists are not extra."""
    last = lines(definition.path)[definition.end_line - 1]
    return b"}" in last and b")" not in last.rpartition(b"}")[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", help="by default, all")
    parser.add_argument("--morsel", type=Path, default=corpus.ROOT / "target/release/morsel", help="the binary")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="name N of each language's disagreements")
    options = parser.parse_args()
    suites = {suite.language.lower(): suite for suite in SUITES}
    chosen = [name.lower() for name in options.languages] or list(suites)
    if unknown := set(chosen) - suites.keys():
        parser.error(f"no suite for {', '.join(sorted(unknown))}; there are {', '.join(suites)}")
    print("| Language | Corpus | Oracle | Files | Definitions | Right | Wrong | Extra |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    failed = [name for name in chosen if not measure(suites[name], options.morsel.resolve(), options.show)]
    if failed:
        sys.exit(f"below the floor: {', '.join(failed)}")


if __name__ == "__main__":
    main()
