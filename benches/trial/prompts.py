"""Sets a player up, and words the prompt that its agent gets."""

import shlex
import shutil
import sys
from pathlib import Path

from checkouts import Checkouts, TrialError
from records import Player

RULES = """\
You have {count} tasks, one after another, each in another repository: questions to answer, and issues to fix.
Do everything through this one command, in your shell. Use no other tool, and run nothing outside it.

{command} start

prints the first task.

{command} turn <<'TURN'
any bash script
TURN

runs the script at the root of the task's checkout, and prints its output. Each use is one turn. Files keep their
changes between turns; variables and the working directory do not. Make one call at a time.

{command} answer <<'ANSWER'
the answer to the question, or one line on what you changed
ANSWER

hands the task in for good, with your edits, and prints the next. Neither `start` nor `answer` is a turn.

- Get each task right. Beyond that, two things are counted: the number of turns, and the size of their output. A turn
  costs as much as 2,000 tokens of output. A script may hold as many commands as you like, and its length is free.
- Edit files within a turn, with a `python3` heredoc for example.
- No tests or builds can be run. Fix the source as you would for its maintainers; you need not add tests or docs.
- Stay inside the checkout: read nothing outside it, and use no network.
- When all are handed in, say only "done", or what went wrong.
"""

SHELL_SIDE = """\
You have `rg`, `sed`, git and the usual shell tools. Do as well as you can with them, and chain commands freely.
"""

MORSEL_SIDE = """\
`morsel` is on the PATH. Read and search with it, from the shell. Do as well as you can with it, and chain commands
freely. This is its skill:

"""


def write_script(path: Path, line: str) -> None:
    # Other players of the run may be using the script, so it is replaced whole.
    draft = path.with_suffix(".draft")
    draft.write_text(f"#!/bin/sh\n{line}\n")
    draft.chmod(0o755)
    draft.replace(path)


def provide_programs(player: Player, morsel: Path | None, skill: Path) -> None:
    """A run keeps the binary and the skill that its first player got, so that all its players try one product."""
    player.programs.mkdir(parents=True, exist_ok=True)
    write_script(player.programs / "python3", f'exec {shlex.quote(str(Path(sys.executable).resolve()))} "$@"')
    binary = player.programs / "morsel"
    if player.side == "shell":
        write_script(binary, "echo 'morsel: command not found' >&2; exit 127")
    elif not binary.exists():
        if morsel is None:
            raise TrialError("a run's first morsel player needs --morsel PATH")
        shutil.copy(skill, player.skill)
        shutil.copy(morsel, binary)


def enrol(player: Player, morsel: Path | None, skill: Path) -> str:
    """Makes the player's command, and returns the prompt."""
    if not player.tasks():
        raise TrialError(f"{player.task_set} has no batch {player.batch}")
    for task in player.tasks():
        if not Checkouts(player.trial_folder).start(task).is_dir():
            raise TrialError(f"{task.name} has no checkout: run `prepare` first")
        if player.attempt(task) is not None:
            raise TrialError(f"{player.name} has already played in {player.run}: name another run or repeat")
    provide_programs(player, morsel, skill)
    player.folder.mkdir(parents=True, exist_ok=True)
    (player.desk / "home").mkdir(parents=True, exist_ok=True)

    command = player.desk / "trial"
    program = Path(__file__).resolve().with_name("play.py")
    words = [sys.executable, "-B", str(program), str(player.trial_folder), player.run, player.name]
    write_script(command, f'exec {shlex.join(words)} "$@"')

    rules = RULES.format(count=len(player.tasks()), command=shlex.quote(str(command)))
    if player.side == "shell":
        return f"{rules}\n{SHELL_SIDE}"
    return f"{rules}\n{MORSEL_SIDE}{player.skill.read_text()}"
