#!/usr/bin/env python3
"""Makes the cases on which `find_code` is measured and fitted, one JSON object a line.

    benches/ranking_cases.py CLONES [--questions FILE] [--issues FILE] [--commits NAME…] > cases.jsonl

CLONES is a folder of clones, each named in lower case as the data names its repository. A case whose repository is not
there is left out. There are five kinds of case:

question  From `benchmarks/results/sifs-full.json` of github.com/tristanmanchester/sifs, which has the queries of
          semble's benchmark. The answers are files, and were labelled by a model.
issue     From `data/swe-bench-100.jsonl` of github.com/Vexp-ai/vexp-swe-bench, a part of SWE-bench Verified. The query is
          the issue's whole text, and the answers are what its fix changed. Where there is no clone, the release on PyPI
          before the fix stands in.
subject   The subject of a commit is the query, at the commit's parent.
report    A stand-in for an issue: a commit's whole message, and the lines that it added to tests as the example.
message   The text of an error, as it stands in one source file, without what is filled in.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
sys.path.append(str(PROJECT / "checks"))
import corpus

# The ranking is judged on these, so they are never among the cases.
RESERVED_QUESTIONS = "rails tokio trpc laravel redis alamofire phoenix cats pydantic dapper chi abseil"
RESERVED_ISSUES = """astropy-14365 django-11133 django-11815 django-13551 django-13590 django-13658 django-14608
    django-15695 matplotlib-24970 matplotlib-25332 pytest-7432 sympy-12419 sympy-12481 sympy-13480 sympy-16792
    sympy-18189 sympy-24213"""
# SWE-bench ends in 2023, so a later commit is the fix of none of its issues.
COMMITS_SINCE = "2024-01-01"

# For a version in development, the release before it.
DJANGO_RELEASES = {"3.0": "2.2", "3.1": "3.0", "3.2": "3.1", "4.0": "3.2", "4.1": "4.0", "4.2": "4.1", "5.0": "4.2"}
SOURCE = re.compile(r"\.(py|rs|go|java|kt|rb|c|cc|cpp|cs|php|[jt]sx?)$")
TEST = re.compile(r"(^|[/_.-])(tests?|spec|examples?|benchmarks?|benches|docs?|e2e|fixtures)([/_.-]|$)|Test")
TRAILER = re.compile(r"^[\w-]+-by:.*$", re.MULTILINE | re.IGNORECASE)
HUNK = re.compile(r"^@@ -(\d+).*\n((?:[-+ \\].*\n)*)", re.MULTILINE)
EXAMPLE_LINES = 30
MESSAGE = r'(Error|Exception|Errorf|errors\.New|bail!|anyhow!)[(,] ?f?"([^"]{30,})"'
PLACEHOLDER = re.compile(r"[#$]?\{.*?\}|%\S+|\\.")


@dataclass
class Case:
    kind: str
    repository: str
    query: str
    # A clone and a commit of it, or a plain folder and no revision.
    place: str
    revision: str | None
    # The answers: files, and changed functions as their path and first line.
    files: list[str]
    functions: list[tuple[str, int]] = field(default_factory=list)
    # The part of the repository that is searched.
    folder: str = "."


def run(folder: Path, *words: str | Path) -> str:
    return subprocess.run(words, cwd=folder, capture_output=True, check=False).stdout.decode(errors="replace")


def questions(data: Path, clones: Path) -> Iterator[Case]:
    for result in json.loads(data.read_text())["results"]:
        name = result["repo"]
        clone = clones / name
        if name.split("-")[0] in RESERVED_QUESTIONS.split() or not clone.exists():
            continue
        pinned = result["reproducibility"]["repo_revision"]
        revision = run(clone, "git", "rev-parse", "--quiet", "--verify", f"{pinned}^{{commit}}").strip() or "HEAD"
        paths = set(run(clone, "git", "ls-tree", "-r", "--name-only", revision).splitlines())
        # The data's paths start at a folder that it does not name.
        seen = {hit["path"] for task in result["task_results"] for hit in task["top_results"]}
        prefixes = Counter(path.removesuffix(end) for end in seen for path in paths if f"/{path}".endswith(f"/{end}"))
        prefix = min(prefixes, key=lambda each: (-prefixes[each], len(each)))
        for task in result["task_results"]:
            files = sorted({prefix + hit["path"] for hit in task["top_results"] if hit["relevant"]})
            # The data tells only the answers that its own search found. A question with others is left out.
            if len(files) == task["relevant_count"] and paths.issuperset(files):
                yield Case("question", name, task["query"], str(clone), revision, files, folder=prefix or ".")


def by_file(patch: str) -> dict[str, str]:
    """The part of a patch for each file that was there before."""
    parts = re.findall(r"^--- a/(\S+)\n\+\+\+ .*\n((?:[-+ @\\].*\n)*)", patch, re.MULTILINE)
    return dict(parts)


def changed_spans(hunks: str, text: str) -> Iterator[tuple[int, int]]:
    """The lines of `text` that the hunks touch. A hunk goes where most of its lines are, as the text may be older."""
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        numbers.setdefault(line, []).append(number)
    for stated, body in HUNK.findall(hunks):
        old = [line[1:] for line in body.split("\n") if line[:1] in (" ", "-")]
        votes = Counter(number - index for index, line in enumerate(old) for number in numbers.get(line, []))
        starts = [(-count, abs(start - int(stated)), start) for start, count in votes.items() if 2 * count > len(old)]
        if not starts:
            continue
        _, _, number = min(starts)
        previous = " "
        for line in body.split("\n"):
            if line.startswith("-"):
                yield number, number
            elif line.startswith("+") and previous == " ":
                # An insertion is inside a function that has the lines on both its sides.
                yield number - 1, number
            number += line[:1] in (" ", "-")
            previous = line[:1]


def changed_functions(morsel: Path, path: str, text: str, hunks: str) -> list[tuple[str, int]]:
    with tempfile.TemporaryDirectory() as scratch:
        name = Path(path).name
        (Path(scratch) / name).write_text(text)
        arguments = json.dumps({"path": name, "max_tokens": 10**6})
        outline = json.loads(run(Path(scratch), morsel, "call", "list_code_definition_names", arguments, "--json"))
    functions = [each for each in outline.get("definitions", []) if each["type"] in ("function", "method", "constructor")]
    starts = set()
    for low, high in changed_spans(hunks, text):
        around = [each["start_line"] for each in functions if each["start_line"] <= low and high <= each["end_line"]]
        starts.update(around[-1:])
    return [(path, start) for start in sorted(starts)]


def case_of_patch(morsel: Path, case: Case, patches: dict[str, str]) -> Case:
    """The case, with what the patches change as its answers."""
    place = Path(case.place)
    for path, hunks in patches.items():
        if case.revision:
            text = run(place, "git", "show", f"{case.revision}:{path}")
        else:
            text = (place / path).read_text() if (place / path).exists() else ""
        if text:
            case.files.append(path)
            case.functions += changed_functions(morsel, path, text, hunks)
    return case


def issues(morsel: Path, data: Path, clones: Path) -> Iterator[Case]:
    for line in data.read_text().splitlines():
        issue: dict[str, Any] = json.loads(line)
        name = issue["repo"].split("/")[1]
        if issue["instance_id"].split("__")[1] in RESERVED_ISSUES.split():
            continue
        case = Case("issue", name, issue["problem_statement"], str(clones / name), issue["base_commit"], [])
        if not (clones / name).exists():
            if name != "django":
                continue
            case.place = str(corpus.pypi("Django", DJANGO_RELEASES[issue["version"]], source=True))
            case.revision = None
        if case_of_patch(morsel, case, by_file(issue["patch"])).files:
            yield case


def commits(morsel: Path, clone: Path, most: int) -> Iterator[Case]:
    """The latest commits that change functions in one to three source files: so many of each kind."""
    left = {"subject": most, "report": most}
    options = ["-n1500", f"--since={COMMITS_SINCE}", "--no-merges", "--no-renames", "--name-only"]
    for entry in run(clone, "git", "log", *options, "--format=%x00%H%x01%B%x01").split("\0")[1:]:
        sha, message, names = entry.split("\x01")
        subject, _, body = TRAILER.sub("", message).strip().partition("\n")
        code = [path for path in names.split() if SOURCE.search(path)]
        sources = [path for path in code if not TEST.search(path)]
        kind = "report" if len(body) > 100 and len(sources) < len(code) and left["report"] else "subject"
        if not left[kind] or len(subject.split()) < 3 or not 1 <= len(sources) <= 3:
            continue
        patches = by_file(run(clone, "git", "diff", f"{sha}^", sha, "--", *code))
        query = subject
        if kind == "report":
            tests = "".join(hunks for path, hunks in patches.items() if path not in sources)
            example = "\n".join(re.findall(r"^\+(.*)", tests, re.MULTILINE)[:EXAMPLE_LINES])
            query = f"{subject}\n{body}\n\n```\n{example}\n```"
        case = Case(kind, clone.name, query, str(clone), f"{sha}^", [])
        if case_of_patch(morsel, case, {path: patches[path] for path in sources if path in patches}).functions:
            left[kind] -= 1
            yield case


def messages(clone: Path, most: int) -> Iterator[Case]:
    revision = run(clone, "git", "rev-parse", "HEAD").strip()
    files: dict[str, set[str]] = {}
    for line in run(clone, "git", "grep", "-I", "-E", MESSAGE, revision).splitlines():
        path = line.split(":")[1] if line.startswith(revision) else ""
        found = re.search(MESSAGE, line)
        if found and SOURCE.search(path) and not TEST.search(path):
            files.setdefault(PLACEHOLDER.sub("", found[2]), set()).add(path)
    texts = [text for text, paths in files.items() if len(paths) == 1 and len(text.split()) >= 5]
    for text in texts[:: max(1, len(texts) // most)][:most]:
        yield Case("message", clone.name, text, str(clone), revision, list(files[text]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--issues", type=Path)
    parser.add_argument("--commits", nargs="+", default=[], metavar="NAME", help="the clones to take commits from")
    parser.add_argument("--most", type=int, default=25, help="how many subjects, and reports, to take from each")
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    given = parser.parse_args()
    clones, morsel = given.clones.absolute(), given.morsel.resolve()
    sources = [commits(morsel, clones / name, given.most) for name in given.commits]
    sources += [messages(clones / name, given.most // 3) for name in given.commits]
    if given.questions:
        sources.append(questions(given.questions, clones))
    if given.issues:
        sources.append(issues(morsel, given.issues, clones))
    for source in sources:
        for case in source:
            sys.stdout.write(json.dumps(asdict(case)) + "\n")


if __name__ == "__main__":
    main()
