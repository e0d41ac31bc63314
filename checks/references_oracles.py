"""What a compiler, or an indexer built on one, says that each name in a package refers to."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import corpus

PROGRAMS = Path(__file__).resolve().parent / "oracles"

# These stand for a definition without naming it.
PRONOUNS = {"Self", "cls", "constructor", "crate", "default", "self", "super", "this"}


class Occurrence(NamedTuple):
    role: str
    """`use`, or a definition: `code` for a function, method or type, and `data` for a field, variable or constant."""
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


def scip(folder: Path) -> Iterator[Occurrence]:
    """Reads the index that an indexer left in the folder."""
    for document in parts((folder / "index.scip").read_bytes(), 2):
        path = parts(document, 1)[0].decode()
        if path.startswith("..") or not (folder / path).is_file():
            continue
        lines = (folder / path).read_text().split("\n")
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
            elif symbol.endswith("."):
                yield Occurrence("data", path, span[0] + 1, name, symbol)


def node_program(package: str, version: str) -> str:
    def install(work: Path) -> Path:
        corpus.run(["npm", "install", "--ignore-scripts", "--prefix", "files", f"@sourcegraph/{package}@{version}"], work)
        return work / "files"

    return str(corpus.cached(f"oracle-{package}-{version}", install) / "node_modules" / ".bin" / package)


def python(folder: Path) -> Iterator[Occurrence]:
    (folder / "environment.json").write_text("[]")
    options = ["--project-name", "package", "--project-version", "1", "--environment", "environment.json"]
    corpus.run([node_program("scip-python", "0.6.6"), "index", ".", *options], folder)
    return scip(folder)


def typescript(folder: Path) -> Iterator[Occurrence]:
    options = {"strict": True, "target": "esnext", "moduleResolution": "bundler", "module": "esnext", "allowJs": True}
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | {"types": []}}))
    (folder / "package.json").write_text('{"name": "package", "version": "1.0.0"}')
    corpus.run([node_program("scip-typescript", "0.4.0"), "index"], folder)
    return scip(folder)


def rust(folder: Path) -> Iterator[Occurrence]:
    """Needs `rust-analyzer` and the standard library's source, or their places in RUST_ANALYZER and RUST_SRC_PATH."""
    manifest = folder / "Cargo.toml"
    manifest.write_text(manifest.read_text() + "\n[workspace]\n")
    corpus.run([os.environ.get("RUST_ANALYZER", "rust-analyzer"), "scip", "."], folder)
    return scip(folder)


def rows(command: list[str], folder: Path) -> Iterator[Occurrence]:
    for row in corpus.run(command, folder).splitlines():
        role, path, line, name, symbol = row.split("\t")
        yield Occurrence(role, path, int(line), name, symbol)


def go(folder: Path) -> Iterator[Occurrence]:
    module = re.findall(r"^module (\S+)", (folder / "go.mod").read_text(), re.MULTILINE)[0]
    corpus.run(["go", "build", "-o", str(folder / "oracle"), "references.go"], PROGRAMS)
    return rows([str(folder / "oracle"), module], folder)


def java(module: str) -> Oracle:
    return lambda folder: rows(["java", str(PROGRAMS / "References.java"), module], folder)


def index(key: str, folder: Path, oracle: Oracle) -> list[Occurrence]:
    """The oracle's answer, which it gives once, on a copy of the package."""

    def make(work: Path) -> Path:
        shutil.copytree(folder, work / "copy")
        (work / "index").mkdir()
        (work / "index" / "occurrences.json").write_text(json.dumps(sorted(set(oracle(work / "copy")))))
        return work / "index"

    stored = corpus.cached(f"references-{key}", make) / "occurrences.json"
    return [Occurrence(*each) for each in json.loads(stored.read_text())]
