#!/usr/bin/env python3
"""Holds `morsel diff` to a compiler: after a lone rename or a new parameter, it must name what the compiler complains of.

    checks/left_to_compile.py FOLDER COMMAND [--each 10] [--rounds 1] [--seed 0] [--show] [--morsel PATH]

FOLDER is a clean work tree, which is edited and put back. COMMAND is a shell command that compiles it, such as
`npx tsc --noEmit`. In each round, some functions and methods that other files name are drawn at random. Half are renamed,
and half get one more parameter, with no other edit. Errors that the command gives without the edits are ignored, and so
are those on lines without one of the names, which only follow from others.
"""

import random
import re
from collections import Counter
from pathlib import Path

from harness import Check, options
from left_to_do import DEFINITIONS, PATHSPECS

PARAMETERS = {".py": "added: int", ".go": "added chan int", ".rs": "added: ()", ".java": "Void added", ".ts": "added: symbol"}
PLACE = re.compile(r"([\w./@-]+\.(?:py|go|rs|java|tsx?))[:(](\d+(?:,\d+)*)")


def errors(check: Check, command: str) -> set[tuple[str, int]]:
    done = check.attempt("sh", "-c", command)
    found = [PLACE.match(line.strip()) for line in (done.stdout + done.stderr).decode(errors="replace").splitlines()]
    return {(each[1].removeprefix("./"), int(each[2].split(",")[0])) for each in found if each}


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


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("command")
    parser.add_argument("--each", type=int, default=10, help="the definitions that one round edits")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print each place that is not named")
    given, tally = parser.parse_args(), Counter[str]()
    check, draws = Check(given.folder, given.morsel), random.Random(given.seed)
    assert not check.git("status", "--porcelain", "--untracked-files=no"), "the work tree has changes"
    known = errors(check, given.command)
    known_lines = {(path, (given.folder / path).read_text().split("\n")[line - 1]) for path, line in known}
    for _ in range(given.rounds):
        try:
            names = edit(check, draws, given.each)
            said = check.run(str(given.morsel), "diff").rsplit("Compared: ", 1)[1]
            named = {(path, int(line)) for path, lines in PLACE.findall(said) for line in lines.split(",")}
            complaints = errors(check, given.command)
            for path, line in sorted(complaints):
                text = (given.folder / path).read_text().split("\n")[line - 1]
                if (path, text) in known_lines or not any(re.search(rf"\b{name}\b", text) for name in names):
                    continue
                tally["named" if (path, line) in named else "not named"] += 1
                if given.show and (path, line) not in named:
                    print(f"not named: {path}:{line}: {text.strip()}")
            tally["beyond"] += len(named - complaints)
            if given.show:
                print(said)
        finally:
            check.git("checkout", "--quiet", "--", ".")
    print(
        f"Of {tally['named'] + tally['not named']} places that the compiler complains of, {tally['named']} are named. "
        f"So are {tally['beyond']} others."
    )


if __name__ == "__main__":
    main()
