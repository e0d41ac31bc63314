"""What each language's own parser, or else ctags, says that a file defines."""

import ast
import importlib
import json
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import corpus

PROGRAMS = Path(__file__).resolve().parent / "oracles"

SYN_MANIFEST = """
[package]
name = "oracle"
edition = "2021"

[[bin]]
name = "oracle"
path = {path}

[dependencies]
proc-macro2 = {{ version = "1", features = {features} }}
syn = {{ version = "2", features = ["extra-traits", "full", "visit"] }}

[workspace]
"""


class Definition(NamedTuple):
    path: str
    name: str
    line: int
    end_line: int


def rows(command: list[str], files: list[Path]) -> Iterator[Definition]:
    """Runs a program that takes paths on standard input and prints a tab-separated row for each definition."""
    for row in corpus.run(command, corpus.CACHE, "".join(f"{file}\n" for file in files)).splitlines():
        path, name, line, end_line = row.split("\t")
        yield Definition(path, name, int(line), int(end_line))


def library(package: str, version: str, module: str) -> Any:
    sys.path.insert(0, str(corpus.pypi(package, version)))
    return importlib.import_module(module)


def python(files: list[Path]) -> Iterator[Definition]:
    for file in files:
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        nodes = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kinds)]
        for node in nodes:
            if not any(ast.unparse(decorator).endswith("overload") for decorator in node.decorator_list):
                yield Definition(str(file), node.name, node.lineno, node.end_lineno or 0)


def typescript(files: list[Path]) -> Iterator[Definition]:
    return rows(["node", str(PROGRAMS / "typescript.js"), str(corpus.npm("typescript", "5.7.2"))], files)


def rust_program(name: str, *, with_lines: bool = False) -> list[str]:
    """The command that builds and runs a program of `oracles/`, which may use syn."""
    manifest = corpus.CACHE / f"oracle-{Path(name).stem}" / "Cargo.toml"
    manifest.parent.mkdir(parents=True, exist_ok=True)
    features = ["span-locations"] if with_lines else []
    manifest.write_text(SYN_MANIFEST.format(path=json.dumps(str(PROGRAMS / name)), features=json.dumps(features)))
    return ["cargo", "run", "--quiet", "--manifest-path", str(manifest)]


def rust(files: list[Path]) -> Iterator[Definition]:
    return rows(rust_program("definitions.rs", with_lines=True), files)


def go_program(name: str) -> list[str]:
    """The command that runs a program of `oracles/` with Debian's Go."""

    def unite(work: Path) -> Path:
        for package in ("golang-1.19-go", "golang-1.19-src"):
            shutil.copytree(corpus.debian(package), work / "files", symlinks=True, dirs_exist_ok=True)
        return work / "files"

    root = corpus.cached("oracle-go", unite) / "usr/lib/go-1.19"
    return ["env", f"GOROOT={root}", str(root / "bin/go"), "run", str(PROGRAMS / name)]


def go(files: list[Path]) -> Iterator[Definition]:
    return rows(go_program("definitions.go"), files)


def java(files: list[Path]) -> Iterator[Definition]:
    return rows(["java", str(PROGRAMS / "Definitions.java")], files)


def ctags(files: list[Path]) -> Iterator[Definition]:
    """Functions and named types. Read as C, ctags gives up early on heavy macros."""
    command = ["ctags", "--language-force=C++", "--kinds-C++=fcsgu", "--extras=-{anonymous}", "--fields=+ne"]
    command += ["--output-format=json", "--sort=no", "-L", "-"]
    for row in corpus.run(command, corpus.CACHE, "".join(f"{file}\n" for file in files)).splitlines():
        tag = json.loads(row)
        if "end" in tag and not tag["name"].startswith("__anon"):
            yield Definition(tag["path"], tag["name"], tag["line"], tag["end"])


def markdown(files: list[Path]) -> Iterator[Definition]:
    """Headings outside lists and quotes. A section ends before the next heading of its level or higher."""
    library("mdurl", "0.1.2", "mdurl")
    parser = library("markdown-it-py", "3.0.0", "markdown_it").MarkdownIt("commonmark")
    for file in files:
        text = file.read_text()
        lines, tokens = text.split("\n"), parser.parse(text)
        opens = [at for at, token in enumerate(tokens) if token.type == "heading_open" and token.level == 0]
        for at in opens:
            later = (tokens[other].map[0] for other in opens if other > at and tokens[other].tag <= tokens[at].tag)
            end = next(later, len(lines))
            while not lines[end - 1].strip():
                end -= 1
            yield Definition(str(file), tokens[at + 1].content, tokens[at].map[0] + 1, end)


def yaml(files: list[Path]) -> Iterator[Definition]:
    """The keys of block mappings that are not inside a list."""
    module = library("PyYAML", "6.0.2", "yaml")

    def last_line(node: Any, text: str) -> int:
        if isinstance(node.value, list) and not node.flow_style:
            last = node.value[-1]
            return max(last_line(each, text) for each in (last if isinstance(last, tuple) else [last]))
        return text[: node.end_mark.index].rstrip().count("\n") + 1

    def keys(node: Any, file: Path, text: str) -> Iterator[Definition]:
        if isinstance(node, module.MappingNode) and not node.flow_style:
            for key, value in node.value:
                line = key.start_mark.line + 1
                yield Definition(str(file), key.value, line, max(line, last_line(value, text)))
                # An alias leads back to keys that were listed at their anchor.
                if value.start_mark.index > key.start_mark.index:
                    yield from keys(value, file, text)

    for file in files:
        text = file.read_text()
        for document in module.compose_all(text):
            yield from keys(document, file, text)


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Every object in a syntax tree that came as JSON."""
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else []:
        yield from nodes(child)


def parsed_by(package: Path, call: str, files: list[Path]) -> Iterator[tuple[Path, Any]]:
    """The tree that `call` makes of each file's `text`, with the npm package as `parser`."""
    script = f"""const parser = require(process.argv[1]), fs = require("fs");
    for (const file of fs.readFileSync(0, "utf8").split("\\n")) {{
        const text = fs.readFileSync(file, "utf8");
        console.log(JSON.stringify({call}));
    }}"""
    rows = corpus.run(["node", "-e", script, str(package)], corpus.CACHE, "\n".join(map(str, files))).split("\n")
    return zip(files, map(json.loads, rows), strict=False)


def php(files: list[Path]) -> Iterator[Definition]:
    call = "new parser.Engine({ast: {withPositions: true}}).parseCode(text, file)"
    for file, tree in parsed_by(corpus.npm("php-parser", "3.2.2"), call, files):
        for node in nodes(tree):
            if node.get("kind") in ("class", "interface", "trait", "enum", "method", "function") and node["name"]:
                name, last = node["name"], node.get("body") or node
                end = (last if isinstance(last, dict) else node)["loc"]["end"]["line"]
                yield Definition(str(file), name["name"], name["loc"]["start"]["line"], end)


def scala(files: list[Path]) -> Iterator[Definition]:
    kinds = ("Defn.Class", "Defn.Object", "Defn.Trait", "Defn.Def", "Decl.Def")
    for file, tree in parsed_by(corpus.npm("scalameta-parsers", "4.4.17"), "parser.parseSource(text)", files):
        text = file.read_text()
        for node in (node for node in nodes(tree) if node.get("type") in kinds):
            name, end = node["name"], len(text[: node["pos"]["end"]].rstrip())
            yield Definition(str(file), name["value"], *(text.count("\n", 0, at) + 1 for at in (name["pos"]["start"], end)))


def shell(files: list[Path]) -> Iterator[Definition]:
    command = [str(corpus.debian("shfmt") / "usr/bin/shfmt"), "--language-dialect=bash", "--to-json"]
    for file in files:
        for node in nodes(json.loads(corpus.run(command, corpus.CACHE, file.read_text()))):
            if node.get("Type") == "FuncDecl":
                yield Definition(str(file), node["Name"]["Value"], node["Name"]["Pos"]["Line"], node["End"]["Line"])


def ruby(files: list[Path]) -> Iterator[Definition]:
    script = """def walk(node, file)
      return unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)
      name = case node.type
             when :DEFN then node.children[0]
             when :DEFS then node.children[1]
             when :CLASS, :MODULE then node.children[0].children.last
             end
      puts [file, name, node.first_lineno, node.last_lineno].join("\\t") if name
      node.children.each { walk(_1, file) }
    end
    STDIN.each_line(chomp: true) { walk(RubyVM::AbstractSyntaxTree.parse_file(_1), _1) }"""
    for row in corpus.run(["ruby", "-W0", "-e", script], corpus.CACHE, "\n".join(map(str, files))).splitlines():
        path, name, line, end = row.split("\t")
        yield Definition(path, name, int(line), int(end))


def ctags_starts(files: list[Path]) -> Iterator[Definition]:
    """Types and functions of Kotlin and C#. ctags does not say where they end."""
    command = ["ctags", "--kinds-Kotlin=ciom", "--kinds-C#=cigsm", "--extras=-{anonymous}", "--fields=+n"]
    command += ["--output-format=json", "--sort=no", "-L", "-"]
    for row in corpus.run(command, corpus.CACHE, "".join(f"{file}\n" for file in files)).splitlines():
        tag = json.loads(row)
        # In Kotlin it also takes lambdas and their parameters for functions. In C# it keeps an interface's name.
        is_declared = tag["path"].endswith(".cs") or re.search(r"\b(fun|class|interface|object)\b", tag["pattern"])
        # morsel lists the members of a companion with no name under their class, which is how they are called.
        if is_declared and tag["name"] != "Companion":
            yield Definition(tag["path"], tag["name"].rpartition(".")[2], tag["line"], 0)
