"""The figures and the transcripts of recorded runs."""

import random
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean, quantiles

from checkouts import Checkouts, TrialError
from records import Player
from review import o200k
from scoring import fault

TURN_TOKENS = 2_000
TASKS_FOR_ONE_SKILL = 5
RESAMPLES = 2_000


@dataclass(frozen=True)
class Outcome:
    right: bool
    turns: int
    tokens: int
    cost: float


def count_tokens(text: str) -> int:
    return len(o200k().encode_ordinary(text))


def outcomes(players: list[Player]) -> dict[str, list[Outcome]]:
    """The attempts that were handed in, by task. Players who have not finished are named."""
    found = defaultdict(list)
    for player in players:
        skill = count_tokens(player.skill.read_text()) if player.side == "morsel" else 0
        for task in player.tasks():
            attempt = player.attempt(task)
            if attempt is None or not attempt.handed_in:
                print(f"Not counted: {player.name} of {player.run}, from {task.name} on, which is not handed in.")
                break
            right = fault(task, attempt, Checkouts(player.trial_folder)) is None
            turns = len(attempt.turns)
            tokens = sum(count_tokens(turn.reply) for turn in attempt.turns)
            cost = tokens + TURN_TOKENS * turns + skill / TASKS_FOR_ONE_SKILL
            found[task.name].append(Outcome(right, turns, tokens, cost))
    return found


def mean(attempts: list[Outcome], figure: str) -> float:
    return fmean(getattr(attempt, figure) for attempt in attempts)


def ratio(morsel: list[float], shell: list[float]) -> str:
    """The ratio of the sums, with the middle 95% of those that resampling the tasks gives."""
    if min(shell) == 0:
        return "no ratio: the shell's side has a task with none"
    generator = random.Random(0)
    ratios = []
    for _ in range(RESAMPLES):
        drawn = generator.choices(range(len(shell)), k=len(shell))
        ratios.append(sum(morsel[task] for task in drawn) / sum(shell[task] for task in drawn))
    cuts = quantiles(ratios, n=40)
    return f"{sum(morsel) / sum(shell):.2f} ({cuts[0]:.2f} to {cuts[-1]:.2f})"


def cells(attempts: list[Outcome]) -> str:
    right = sum(attempt.right for attempt in attempts)
    return f"{right}/{len(attempts)} | {mean(attempts, 'turns'):.1f} | {mean(attempts, 'tokens'):,.0f}"


def print_report(morsel_players: list[Player], shell_players: list[Player]) -> None:
    morsel = outcomes(morsel_players)
    shell = outcomes(shell_players)
    names = sorted(morsel.keys() & shell.keys())
    if not names:
        raise TrialError("no task has been handed in on both sides")
    if alone := sorted(morsel.keys() ^ shell.keys()):
        print(f"Not counted, since only one side did them: {', '.join(alone)}.")

    print("\n| Task | morsel: right | turns | tokens | shell: right | turns | tokens |\n|---|--:|--:|--:|--:|--:|--:|")
    for name in names:
        print(f"| {name} | {cells(morsel[name])} | {cells(shell[name])} |")

    print(f"\n| Sum over {len(names)} tasks | morsel | shell | Ratio (95% interval) |\n|---|--:|--:|--:|")
    for figure in ("right", "turns", "tokens", "cost"):
        ours = [mean(morsel[name], figure) for name in names]
        theirs = [mean(shell[name], figure) for name in names]
        compared = "" if figure == "right" else ratio(ours, theirs)
        print(f"| {figure} | {sum(ours):,.1f} | {sum(theirs):,.1f} | {compared} |")


def print_transcripts(players: list[Player], names: list[str], reply_lines: int | None) -> None:
    for player in players:
        for task in player.tasks():
            attempt = player.attempt(task)
            if attempt is None or (names and task.name not in names):
                continue
            verdict = "not handed in"
            if attempt.handed_in:
                reason = fault(task, attempt, Checkouts(player.trial_folder))
                verdict = f"wrong: {reason}" if reason else "right"
            print(f"======== {task.name}, {player.name}: {verdict}\n{task.text}")
            for number, turn in enumerate(attempt.turns, 1):
                lines = turn.reply.splitlines()
                print(f"---- turn {number}\n{turn.script.rstrip()}")
                print(f"---- reply: {count_tokens(turn.reply):,} tokens, {len(lines)} lines")
                print("\n".join(lines[:reply_lines]))
            print(f"---- answer\n{attempt.answer}")
