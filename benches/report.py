"""Writes the results into docs/benchmarks.md, between its markers, and the chart beside it."""

import os
import platform
import re
from pathlib import Path

import chart
from corpus import ROOT
from programs import PEERS, locate, output
from results import Comparison, Wrong

DOCUMENT = ROOT / "docs" / "benchmarks.md"
CHARTED = {"tasks": "Tokens of whole tasks", "history": "Tokens of short edits", "time": "Time"}
SYSTEM_PROGRAMS = {"morsel": "morsel", "git": "git", "rg": "ripgrep", "ctags": "Universal Ctags", "wc": "coreutils"}


def write_tables(tables: dict[str, str]) -> None:
    text = DOCUMENT.read_text()
    for name, block in (tables | {"setting": setting()}).items():
        opening, closing = f"<!-- {name} -->\n", f"\n<!-- /{name} -->"
        text = text[: text.index(opening) + len(opening)] + block + text[text.index(closing) :]
    DOCUMENT.write_text(text)


def write_chart(measured: dict[str, list[Comparison]]) -> None:
    groups = {title: measured[name] for name, title in CHARTED.items() if name in measured}
    DOCUMENT.with_suffix(".svg").write_text(chart.draw(groups))


def version(program: str) -> str:
    try:
        locate(program)
        if program in PEERS:
            return f"{PEERS[program].package} {PEERS[program].version}"
        numbers = re.findall(r"\d+(?:\.\d+)+", output(ROOT, program, "--version"))
        return " ".join([SYSTEM_PROGRAMS[program], *numbers[:1]])
    except Wrong as wrong:
        return f"{program} ({wrong})"


def processor() -> str:
    description = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.+)", description.read_text()) if description.exists() else []
    return str(names[0]) if names else platform.processor()


def setting() -> str:
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    hardware = f"{os.cpu_count()} cores of {processor()}, {gibibytes:.0f} GiB, {platform.system()} {platform.machine()}"
    return f"- Hardware: {hardware}.\n- Programs: {', '.join(map(version, [*SYSTEM_PROGRAMS, *PEERS]))}."
