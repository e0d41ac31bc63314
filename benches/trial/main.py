"""Has an agent of your own do real tasks with morsel and with the shell, and compares what they cost."""

import argparse
import sys
from pathlib import Path

from checkouts import Checkouts, TrialError
from prompts import enrol
from records import SIDES, Player, players_of
from report import print_report, print_transcripts
from scoring import flaws
from tasks import TASK_SETS, all_tasks

ROOT = Path(__file__).resolve().parents[2]


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/trial/run", description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("/tmp/trial"), help="for checkouts and records")
    commands = parser.add_subparsers(dest="command", required=True)

    prepare = commands.add_parser("prepare", help="make the checkouts, and check every task's scoring")
    prepare.add_argument("clones", type=Path, nargs="+", help="clones, or folders of clones")

    prompt = commands.add_parser("prompt", help="set up one player, and print the prompt for its agent")
    prompt.add_argument("run")
    prompt.add_argument("side", choices=SIDES)
    prompt.add_argument("task_set", choices=TASK_SETS)
    prompt.add_argument("batch", type=int, choices=range(1, 5), help="six tasks of the set, counted from 1")
    prompt.add_argument("--repeat", type=int, choices=range(1, 10), default=1, help="which player of this batch")
    prompt.add_argument("--morsel", type=Path, help="the binary, which the run copies once")
    prompt.add_argument("--skill", type=Path, default=ROOT / "skills/git-reading/SKILL.md", help="copied with it")

    report = commands.add_parser("report", help="compare a run's morsel side with a shell side")
    report.add_argument("run")
    report.add_argument("task_set", choices=TASK_SETS)
    report.add_argument("--shell", default="baseline", metavar="RUN", help="the shell's run (default: baseline)")

    transcripts = commands.add_parser("transcripts", help="print a run's turns and replies")
    transcripts.add_argument("run")
    transcripts.add_argument("task_set", choices=TASK_SETS)
    transcripts.add_argument("tasks", nargs="*", help="only these")
    transcripts.add_argument("--lines", type=int, help="print only so many lines of each reply")
    return parser.parse_args()


def prepare_checkouts(folder: Path, places: list[Path]) -> None:
    tasks = all_tasks()
    checkouts = Checkouts(folder)
    checkouts.prepare(tasks, places)
    found = [f"{task.name}: {flaw}" for task in tasks for flaw in flaws(task, checkouts)]
    if found:
        raise TrialError("\n".join(found))
    print(f"{len(tasks)} tasks are ready. Each real fix is accepted, and each empty attempt rejected.")


def main() -> None:
    given = options()
    folder = given.folder.resolve()

    def players(run: str, *sides: str) -> list[Player]:
        return [each for each in players_of(folder, run) if each.task_set == given.task_set and each.side in sides]

    if given.command == "prepare":
        prepare_checkouts(folder, given.clones)
    elif given.command == "prompt":
        player = Player(folder, given.run, given.side, given.task_set, given.batch, given.repeat)
        print(enrol(player, given.morsel, given.skill), end="")
    elif given.command == "report":
        print_report(players(given.run, "morsel"), players(given.shell, "shell"))
    else:
        print_transcripts(players(given.run, *SIDES), given.tasks, given.lines)


if __name__ == "__main__":
    try:
        main()
    except (TrialError, FileNotFoundError) as error:
        sys.exit(str(error))
