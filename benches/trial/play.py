"""The one command that a player uses. Nothing that it prints may tell how a task is scored, or where that is kept."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import traceback
from pathlib import Path

from checkouts import NO_GIT_CONFIG, Checkouts
from records import Attempt, Player, Turn
from tasks import Task

# Agents' own shell tools cut a reply at about this length, so more would be counted and never seen.
REPLY_CHARACTERS = 29_000
TURN_SECONDS = 120


def current_task(player: Player) -> Task | None:
    for task in player.tasks():
        attempt = player.attempt(task)
        if attempt is None or not attempt.handed_in:
            return task
    return None


def start(player: Player) -> str:
    task = current_task(player)
    if task is None:
        return "All tasks are handed in. You are done."
    if player.attempt(task) is None:
        Checkouts(player.trial_folder).copy(task, player.desk / "checkout")
        player.save(task, Attempt())
    tasks = player.tasks()
    request = "Fix this issue" if task.kind == "fix" else "Answer this question"
    return f"Task {tasks.index(task) + 1} of {len(tasks)}, in {task.repository}. {request}:\n\n{task.text}"


def run_script(player: Player, script: str) -> str:
    environment = {
        "PATH": f"{player.programs}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(player.desk / "home"),
        "LANG": "C.UTF-8",
        **NO_GIT_CONFIG,
    }
    with subprocess.Popen(
        ["bash", "-c", script],
        cwd=player.desk / "checkout",
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as shell:
        try:
            output, _ = shell.communicate(timeout=TURN_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            output, _ = shell.communicate()
    reply = output.decode(errors="replace").rstrip("\n")
    if len(reply) > REPLY_CHARACTERS:
        reply = f"{reply[:REPLY_CHARACTERS]}\n[cut: {len(reply) - REPLY_CHARACTERS} more characters]"
    if shell.returncode != 0:
        reply += f"\n[exit status {shell.returncode}]"
    return reply


def play(player: Player, action: list[str]) -> str:
    if action not in (["start"], ["turn"], ["answer"]):
        return "Give one word: start, turn (with a script on standard input) or answer (with the answer there)."
    task = current_task(player)
    attempt = player.attempt(task) if task else None
    if action == ["start"] or task is None:
        return start(player)
    if attempt is None:
        return "No task is open. Use `start` first."

    text = sys.stdin.read()
    if action == ["turn"]:
        reply = run_script(player, text)
        attempt.turns.append(Turn(text, reply))
        player.save(task, attempt)
        return reply

    attempt.answer = text
    attempt.patch = Checkouts(player.trial_folder).changes(task, player.desk / "checkout")
    attempt.handed_in = True
    player.save(task, attempt)
    shutil.rmtree(player.desk / "checkout")
    return f"Handed in.\n\n{start(player)}"


def main() -> None:
    folder, run, name, *action = sys.argv[1:]
    player = Player.named(Path(folder), run, name)
    with (player.folder / "lock").open("w") as lock:
        # An agent may send several calls at once. Each is a turn, and none may lose another's record.
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            print(play(player, action))
        except Exception:  # noqa: BLE001 - a traceback would show the player where the tasks are kept.
            (player.folder / "failure.txt").write_text(traceback.format_exc())
            sys.exit("The harness failed. Stop, and say so.")


if __name__ == "__main__":
    main()
