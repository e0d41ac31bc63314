"""What a compiler, or an indexer built on one, says that each name in a repository refers to."""

import ast
import contextlib
import json
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import corpus

PROGRAMS = Path(__file__).resolve().parent / "oracles"

# These stand for a definition without naming it.
PRONOUNS = {"Self", "cls", "constructor", "crate", "default", "self", "super", "this"}


class Occurrence(NamedTuple):
    role: str
    """`use`; a definition, which is `code` for a function, method or type and `data` for a field, variable or constant;
    or `implementation`, for a member that implements or overrides `symbol`."""
    path: str
    line: int
    name: str
    symbol: str


Oracle = Callable[[Path], Iterator[Occurrence]]


def fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    """The fields of a protocol buffer that holds only integers and strings of bytes."""
    at = 0

    def integer() -> int:
        nonlocal at
        value = shift = 0
        while True:
            value, shift, at = value | (message[at] & 127) << shift, shift + 7, at + 1
            if message[at - 1] < 128:
                return value

    while at < len(message):
        key, value = integer(), integer()
        if key & 7 == 2:
            at += value
            yield key >> 3, message[at - value : at]
        else:
            yield key >> 3, value


def parts(message: bytes, number: int) -> list[bytes]:
    return [value for key, value in fields(message) if key == number and isinstance(value, bytes)]


def integers(packed: bytes) -> list[int]:
    each = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", packed)
    return [sum((byte & 127) << 7 * place for place, byte in enumerate(one)) for one in each]


def implemented(document: bytes) -> dict[str, list[str]]:
    """For each method of a document, the methods that it implements."""
    found: dict[str, list[str]] = {}
    for information in parts(document, 3):
        symbol = parts(information, 1)[0].decode()
        related = [each for each in parts(information, 4) if dict(fields(each)).get(3)]
        if symbol.endswith(")."):
            found[symbol] = [parts(each, 1)[0].decode() for each in related]
    return found


def scip(folder: Path) -> Iterator[Occurrence]:
    """Reads the index that an indexer left in the folder."""
    for document in parts((folder / "index.scip").read_bytes(), 2):
        path = parts(document, 1)[0].decode()
        if path.startswith("..") or not (folder / path).is_file():
            continue
        lines = (folder / path).read_text().split("\n")
        bases = implemented(document)
        for occurrence in parts(document, 2):
            span, symbol = integers(parts(occurrence, 1)[0]), b"".join(parts(occurrence, 2)).decode()
            name = lines[span[0]][span[1] : span[2]] if len(span) == 3 else ""
            if not re.fullmatch(r"[#\w$]+", name) or name in PRONOUNS or symbol.startswith("local "):
                continue
            roles = dict(fields(occurrence)).get(3, 0)
            if not (isinstance(roles, int) and roles & 1):
                yield Occurrence("use", path, span[0] + 1, name, symbol)
            # The end of a symbol tells its kind. Parameters and modules are left out.
            elif symbol.endswith((").", "#", "!")):
                yield Occurrence("code", path, span[0] + 1, name, symbol)
                yield from (Occurrence("implementation", path, span[0] + 1, name, base) for base in bases.get(symbol, []))
            elif symbol.endswith("."):
                yield Occurrence("data", path, span[0] + 1, name, symbol)


def node_package(package: str, version: str) -> Path:
    def install(work: Path) -> Path:
        corpus.run(["npm", "install", "--ignore-scripts", "--prefix", "files", f"{package}@{version}"], work)
        return work / "files"

    return corpus.cached(f"oracle-{package.split('/')[-1]}-{version}", install) / "node_modules" / package


def python(folder: Path) -> Iterator[Occurrence]:
    """scip-python, which is built on pyright. Each project's folder and `src` are on the search path."""
    projects = [path.parent for name in ("pyproject.toml", "setup.py") for path in folder.glob(f"**/{name}")]
    roots = [str(path) for project in projects for path in (project / "src", project) if path.is_dir()]
    (folder / "pyrightconfig.json").write_text(json.dumps({"extraPaths": roots}))
    (folder / "environment.json").write_text("[]")
    options = ["--project-name", "package", "--project-version", "1", "--environment", "environment.json"]
    corpus.run(["node", str(node_package("@sourcegraph/scip-python", "0.6.6") / "index.js"), "index", ".", *options], folder)
    found = list(scip(folder))
    # A function inside a method gets the symbol of a member of the class, which may be another method's.
    nested = {(path, line) for path in {each.path for each in found} for line in nested_functions(folder / path)}
    found = [each for each in found if each.role == "use" or (each.path, each.line) not in nested]
    yield from found
    yield from unindexed_python(folder, found)


def nested_functions(file: Path) -> Iterator[int]:
    """The lines of the functions that stand right inside another."""
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    with contextlib.suppress(SyntaxError):
        for outer in ast.walk(ast.parse(file.read_text())):
            if isinstance(outer, functions):
                yield from (inner.lineno for inner in outer.body if isinstance(inner, functions))


def unindexed_python(folder: Path, found: list[Occurrence]) -> Iterator[Occurrence]:
    """Three kinds of use that a change of the definition breaks, and that scip-python leaves out.

    A call of a class runs its `__init__`, or that of its nearest first base. A name in `__all__`, or in `import a as b`,
    means the top-level definition that the same file is seen to use by that name, or else the only one in the repository.
    """
    defined = {each.symbol: each.name for each in found if each.role in ("code", "data")}
    top_level = defaultdict(set)
    for symbol, name in defined.items():
        if re.search(r"/\w+(#|\(\)\.|\.)$", symbol):
            top_level[name].add(symbol)
    by_path = defaultdict(list)
    for each in found:
        by_path[each.path].append(each)
    trees = {}
    for path in by_path:
        with contextlib.suppress(SyntaxError):
            trees[path] = ast.parse((folder / path).read_text())
    first_bases = dict(pair for path, tree in trees.items() for pair in first_bases_in(tree, by_path[path]))
    for path, tree in trees.items():
        in_file = by_path[path]
        for line, name, local_name in exported_names(tree):
            meant = {each.symbol for each in in_file if each.name == local_name} & top_level[name] or top_level[name]
            if len(meant) == 1:
                yield Occurrence("use", path, line, name, min(meant))
        callees = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        called = {(callee.end_lineno, ast.unparse(callee).split(".")[-1]) for callee in callees}
        for each in in_file:
            if each.role == "use" and (each.line, each.name) in called:
                lineage = [each.symbol]
                while lineage[-1] in first_bases and first_bases[lineage[-1]] not in lineage:
                    lineage.append(first_bases[lineage[-1]])
                constructors = [f"{symbol}__init__()." for symbol in lineage if f"{symbol}__init__()." in defined]
                yield from (each._replace(symbol=constructor) for constructor in constructors[:1])


def first_bases_in(tree: ast.Module, in_file: list[Occurrence]) -> Iterator[tuple[str, str]]:
    """The symbol of each class of a file, with that of its first base."""
    symbols = {(each.role, each.line, each.name): each.symbol for each in in_file}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and node.bases:
            base_name = ast.unparse(node.bases[0]).split("[")[0].split(".")[-1]
            own, base = symbols.get(("code", node.lineno, node.name)), symbols.get(("use", node.bases[0].lineno, base_name))
            if own and base:
                yield own, base


def exported_names(tree: ast.Module) -> Iterator[tuple[int, str, str]]:
    """The line, the name of the definition, and the name that it has in the file."""
    for node in ast.walk(tree):
        if isinstance(node, ast.alias) and node.asname:
            yield node.lineno, node.name, node.asname
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            for item in ast.walk(node.value):
                if isinstance(item, ast.Constant) and isinstance(item.value, str):
                    yield item.lineno, item.value, item.value


def typescript(folder: Path) -> Iterator[Occurrence]:
    return rows(["node", str(PROGRAMS / "references.js"), str(node_package("typescript", "5.6.3"))], folder)


def rust(folder: Path) -> Iterator[Occurrence]:
    """Needs `rust-analyzer` and the standard library's source, or their places in RUST_ANALYZER and RUST_SRC_PATH."""
    (folder / "analyzer.json").write_text('{"cargo": {"buildScripts": {"enable": false}, "features": "all"}}')
    corpus.run([os.environ.get("RUST_ANALYZER", "rust-analyzer"), "scip", ".", "--config-path", "analyzer.json"], folder)
    found = list(scip(folder))
    # Items of one name in different functions, examples or tests get one symbol, so their uses cannot be told apart.
    definitions = Counter(each.symbol for each in set(found) if each.role in ("code", "data"))
    found = [each for each in found if definitions[each.symbol] <= 1]
    yield from found
    # The method of `impl Trait for Type` is named `impl#[Type][Trait]method().`, and the trait's own `Trait#method().`.
    of_traits = defaultdict(list)
    for each in found:
        if each.role == "code":
            of_traits[re.split(r"[/ ]", each.symbol)[-1]].append(each.symbol)
    for each in found:
        if each.role == "code" and (match := re.search(r"\]\[`?(\w+)[^\]]*\](\w+\(\)\.)$", each.symbol)):
            bases = of_traits[f"{match[1]}#{match[2]}"]
            if len(bases) == 1:
                yield each._replace(role="implementation", symbol=bases[0])


def rows(command: list[str], folder: Path) -> Iterator[Occurrence]:
    for row in corpus.run(command, folder).splitlines():
        # A library that is loaded may print something of its own.
        if row.count("\t") == 4:
            role, path, line, name, symbol = row.split("\t")
            yield Occurrence(role, path, int(line), name, symbol)


def go(folder: Path) -> Iterator[Occurrence]:
    corpus.run(["go", "build", "-o", str(folder / "oracle"), "references.go"], PROGRAMS)
    return rows([str(folder / "oracle")], folder)


def marked(pattern: str, method: str, overridable: str) -> Oracle:
    """For a language whose compiler makes an override say `override`, and that is not run here.

    A method so marked implements the repository's only unmarked, overridable method of its name. One that in truth
    overrides a dependency's method counts against morsel.
    """

    def oracle(folder: Path) -> Iterator[Occurrence]:
        bases, overrides = defaultdict(list), []
        for file in sorted(each for each in folder.glob(pattern) if each.is_file()):
            path = str(file.relative_to(folder))
            for line, text in enumerate(file.read_text(errors="replace").split("\n"), 1):
                match = re.search(method, text)
                if not match or text.lstrip().startswith(("//", "*")):
                    continue
                found = Occurrence("code", path, line, match[1], match[1])
                if re.search(r"\boverride\b", text):
                    overrides.append(found._replace(role="implementation"))
                elif re.search(overridable, text):
                    bases[found.name].append(found)
        yield from (only[0] for only in bases.values() if len(only) == 1)
        yield from overrides

    return oracle


ORACLES: dict[str, Oracle] = {
    "python": python,
    "typescript": typescript,
    "javascript": typescript,
    "rust": rust,
    "go": go,
    "java": lambda folder: rows(["java", str(PROGRAMS / "References.java")], folder),
    "php": lambda folder: rows(["php", str(PROGRAMS / "references.php")], folder),
    "ruby": lambda folder: rows(["ruby", "-W0", str(PROGRAMS / "references.rb")], folder),
    "csharp": marked("**/*.cs", r"^[^=(]*[\w>?\]] (\w+)(?:<[\w, ]+>)?\(", r"\b(abstract|virtual)\b"),
    "cpp": marked("**/*.[hc]*", r"^[^=(]*[\w>&*] +[&*]?(\w+) ?\(", r"\bvirtual\b"),
    "kotlin": marked("**/*.kt", r"\bfun (?:<[^>]*> )?(\w+)\(", r"\b(abstract|open)\b|\)(: [^={]*)?$"),
    "swift": marked("**/*.swift", r"\bfunc (\w+)[(<]", r"\{"),
    "scala": marked("**/*.scala", r"\bdef (\w+)", r"^[^=]*$"),
}


def index(language: str, clone: Path) -> list[Occurrence]:
    """The oracle's answer for the clone's HEAD, which it gives once, on a copy."""

    def make(work: Path) -> Path:
        shutil.copytree(clone, work / "copy", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        (work / "index").mkdir()
        (work / "index" / "occurrences.json").write_text(json.dumps(sorted(set(ORACLES[language](work / "copy")))))
        return work / "index"

    commit = corpus.run(["git", "rev-parse", "--short", "HEAD"], clone).strip()
    stored = corpus.cached(f"references-{language}-{clone.name}-{commit}", make) / "occurrences.json"
    return [Occurrence(*each) for each in json.loads(stored.read_text())]
