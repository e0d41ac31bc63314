#!/usr/bin/env python3
"""Holds `morsel diff` to a compiler: after a lone rename or a new parameter, it must name what the compiler complains of.

    checks/left_to_compile.py FOLDER COMMAND [--each 10] [--rounds 1] [--seed 0] [--show] [--morsel PATH]

FOLDER is a clean work tree, which is edited and put back. COMMAND is a shell command that compiles it, such as
`npx tsc --noEmit`. In each round, some functions and methods that other files name are drawn at random. Half are renamed,
and half get one more parameter, with no other edit. Errors that the command gives without the edits are ignored, and so
are those on the edited lines themselves, and on lines without one of the names, which only follow from others.

Places that are named with no complaint are counted by their cause. The compiler does not check the file, as a type error
that is planted there shows. It complains of an import of that name, after which it is silent on the uses. Or the line
declares a base or an override that now disagrees, and a compiler complains of only one of the two, or of their type.
"""

import random
import re
from collections import Counter
from pathlib import Path

from harness import Check, options
from left_to_do import DEFINITIONS, PATHSPECS

PARAMETERS = {".py": "added: int", ".go": "added chan int", ".rs": "added: ()", ".java": "Void added", ".ts": "added: symbol"}
TYPE_ERRORS = {
    ".py": 'planted: int = ""',
    ".go": 'var _ int = ""',
    ".rs": 'const _: u8 = "";',
    ".java": 'class Planted{number} {{ int planted = ""; }}',
    ".ts": 'export const planted{number}: number = ""',
    ".tsx": 'export const planted{number}: number = ""',
}
# A line of an import or a re-export. In a list that spans lines, it has only names.
IMPORT = re.compile(r"\s*((pub\S* )?use |import |export (type )?\{|from |[\w, ]+$)")
MAX_CALL_LINES = 12
PLACE = re.compile(r"([\w./@()\[\]-]+\.(?:py|go|rs|java|tsx?))[:(](\d+(?:,\d+)*)")


Place = tuple[str, int]


def errors(check: Check, command: str) -> set[Place]:
    done = check.attempt("sh", "-c", command)
    lines = (done.stdout + done.stderr).decode(errors="replace").replace(f"{check.repository}/", "").splitlines()
    found = [PLACE.match(line.strip()) for line in lines if not re.search(r"[:-] warning\b", line)]
    places = {(each[1].removeprefix("./"), int(each[2].split(",")[0])) for each in found if each}
    # javac complains of an override on the line of its annotation.
    return {(path, line + (text_at(check, (path, line)).strip() == "@Override")) for path, line in places}


def text_at(check: Check, place: Place) -> str:
    return (check.repository / place[0]).read_text().split("\n")[place[1] - 1]


def start_of_call(check: Check, place: Place, names: list[str]) -> Place:
    """The line of the name, if `place` is a further line of the arguments that follow one. Compilers point at either."""
    path, number = place
    lines = (check.repository / path).read_text().split("\n")[:number]
    call = re.compile(rf"\b({'|'.join(names)})\(")
    if call.search(lines[-1]):
        return place
    for start in range(number - 1, max(0, number - MAX_CALL_LINES), -1):
        between = "".join(lines[start - 1 : -1])
        if between.count("(") > between.count(")"):
            return (path, start) if call.search(lines[start - 1]) else place
    return place


def checked_files(check: Check, command: str, paths: set[str]) -> set[str]:
    """Those of the files in which the compiler finds a type error that is planted at their ends."""
    planted = set()
    for number, path in enumerate(sorted(paths)):
        file = check.repository / path
        text = file.read_text() + "\n"
        file.write_text(text + TYPE_ERRORS[file.suffix].format(number=number) + "\n")
        planted.add((path, text.count("\n") + 1))
    return {path for path, _ in planted & errors(check, command)} if planted else set()


def edit(check: Check, draws: random.Random, count: int) -> list[str]:
    """Edits one definition in each of `count` files, and gives their names."""
    paths = [path for path in check.run("git", "ls-files", *PATHSPECS).split("\n")[:-1] if not re.search(r"(?i)test|\.d\.ts", path)]
    names: list[str] = []
    for path in draws.sample(paths, len(paths)):
        file = check.repository / path
        text = file.read_text()
        found = list(re.finditer(DEFINITIONS[file.suffix], text, re.MULTILINE))
        if not found:
            continue
        chosen = draws.choice(found)
        name, is_renamed = chosen[1], len(names) % 2 == 0
        users = check.run("git", "grep", "-lw", name, "--", *PATHSPECS).split()
        # A constructor cannot be renamed alone, and neither can one of several declarations.
        if len(users) < 2 or name in [*names, file.stem, "constructor"] or sum(each[1] == name for each in found) > 1:
            continue
        if is_renamed:
            file.write_text(f"{text[: chosen.end(1)]}Renamed{text[chosen.end(1) :]}")
        else:
            receiver = re.compile(r"\s*(&?(mut )?self|cls|this: [^,)]+)\b\s*,?").match(text, chosen.end())
            at = receiver.end() if receiver else chosen.end()
            before = ", " if receiver and not receiver[0].endswith(",") else ""
            after = "" if text[at:].lstrip().startswith(")") else ", "
            file.write_text(f"{text[:at]}{before}{PARAMETERS[file.suffix]}{after}{text[at:]}")
        names.append(name)
        if len(names) == count:
            break
    return names


def one_round(check: Check, command: str, names: list[str], known_lines: set[tuple[str, str]]) -> dict[Place, str]:
    """What became of each place that the compiler complains of, or that is named."""
    said = check.run(str(check.morsel), "diff").rsplit("Compared: ", 1)[1]
    named = {(path, int(line)) for path, lines in PLACE.findall(said) for line in lines.split(",")}
    pages = check.pages("git_diff", {"left_to_do": True})
    listed = {(place["path"], place["line"]): place for _, page in pages for place in page["places"]}

    def names_at(place: Place) -> set[str]:
        return set(names) & set(re.findall(r"\w+", text_at(check, place)))

    def is_edited(place: Place) -> bool:
        return PARAMETERS.get(Path(place[0]).suffix, "\n") in text_at(check, place)

    new_errors = [place for place in errors(check, command) if (place[0], text_at(check, place)) not in known_lines]
    complaints = {start_of_call(check, place, names) for place in new_errors}
    outcomes, unimported = {}, set()
    for place in complaints:
        if names_at(place) and not is_edited(place):
            outcomes[place] = "named" if place in named else "counted" if place in listed else "missed"
            if IMPORT.match(text_at(check, place)):
                unimported |= names_at(place)
    silent = set()
    for place in named - complaints:
        if is_edited(place) or listed.get(place, {}).get("relation"):
            outcomes[place] = "declaration"
        elif names_at(place) & unimported:
            outcomes[place] = "behind an import"
        else:
            silent.add(place)
    # Each file that has a complaint is checked, and an error that was planted there could only hide other packages.
    checked = {path for path, _ in complaints}
    checked |= checked_files(check, command, {path for path, _ in silent} - checked)
    return outcomes | {place: "other" if place[0] in checked else "unchecked" for place in silent}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("command")
    parser.add_argument("--each", type=int, default=10, help="the definitions that one round edits")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each place on which the two disagree")
    given, tally = parser.parse_args(), Counter[str]()
    check, draws = Check(given.folder.resolve(), given.morsel), random.Random(given.seed)
    assert not check.git("status", "--porcelain", "--untracked-files=no"), "the work tree has changes"
    known_lines = {(place[0], text_at(check, place)) for place in errors(check, given.command)}
    for _ in range(given.rounds):
        try:
            names = edit(check, draws, given.each)
            if given.show:
                print("edited:", *names)
            for place, outcome in sorted(one_round(check, given.command, names, known_lines).items()):
                tally[outcome] += 1
                if given.show and outcome in ("counted", "missed", "other"):
                    print(f"{outcome}: {place[0]}:{place[1]}: {text_at(check, place).strip()}", flush=True)
        finally:
            check.git("checkout", "--quiet", "--", ".")
    print(
        f"Of {tally['named'] + tally['counted'] + tally['missed']} places that the compiler complains of, {tally['named']} are "
        f"named, {tally['counted']} counted and {tally['missed']} missed. Also named: {tally['unchecked']} in files that it "
        f"does not check, {tally['behind an import']} behind an import that it complains of, "
        f"{tally['declaration']} declarations of a base or an override, and {tally['other']} others."
    )


if __name__ == "__main__":
    main()
