#!/usr/bin/env python3
"""Fits the weights of `find_code` on the history of some clones.

    benches/fit_ranking.py CLONE… [--commits 110] [--morsel PATH] [--write]

The cases are those of `ranking.py`: a commit's subject is the query, and the definitions that it changed are the answers.
morsel logs the signals of every passage that it scores. The fit starts from the present weights, and raises the softmax
of the answers among those passages. Every fourth case is kept out of the fit, and the table shows how both sets of
weights do on those. `--write` puts the new weights in `src/read/find/weights.rs`.
"""

import argparse
import json
import math
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ranking import Place, cases

PROJECT = Path(__file__).parent.parent
WEIGHTS_FILE = PROJECT / "src/read/find/weights.rs"
WEIGHT_LINE = re.compile(r"^    (\w+): (-?[\d.]+),$", re.MULTILINE)
SIGNALS_LINE = re.compile(r"signals (\{.*\})$", re.MULTILINE)
# The passages far down the ranking have no softmax to speak of, so the fit leaves them out.
RIVALS = 200
STEPS = 150
STEP_SIZE = 0.03
# How strongly each weight is drawn back to its present value. One that no case bears on, such as `frame`, stays there.
PULL = 0.002


class Passage(NamedTuple):
    signals: list[float]
    is_answer: bool


def score(weights: list[float], passage: Passage) -> float:
    return sum(weight * signal for weight, signal in zip(weights, passage.signals, strict=True))


def ranked(weights: list[float], passages: list[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: -score(weights, passage))


def scored_passages(morsel: Path, folder: Path, query: str, answers: set[Place], names: list[str]) -> list[Passage]:
    log = subprocess.run(
        [morsel, "call", "find_code", json.dumps({"query": query}), "--json"],
        cwd=folder,
        env=os.environ | {"MORSEL_LOG": "morsel::read::find=trace"},
        capture_output=True,
        check=False,
    ).stderr.decode(errors="replace")
    rows = [json.loads(row) for row in SIGNALS_LINE.findall(log)]
    return [Passage([row["signals"][name] for name in names], (row["path"], row["start_line"]) in answers) for row in rows]


def expected_signals(weights: list[float], passages: list[Passage]) -> list[float]:
    """The mean of each signal, with the passages weighed by their softmax."""
    scores = [score(weights, passage) for passage in passages]
    best = max(scores)
    chances = [math.exp(each - best) for each in scores]
    total = sum(chances)
    columns = zip(*(passage.signals for passage in passages), strict=True)
    return [sum(chance * signal for chance, signal in zip(chances, column, strict=True)) / total for column in columns]


def fit(start: list[float], training: list[list[Passage]]) -> list[float]:
    """Gradient ascent with momentum. A case whose answers morsel did not score has nothing to teach."""
    contests = []
    for passages in training:
        answers = [passage for passage in passages if passage.is_answer]
        if answers:
            rivals = [passage for passage in ranked(start, passages) if not passage.is_answer]
            contests.append((answers, answers + rivals[:RIVALS]))
    if not contests:
        raise SystemExit("No case has an answer among its scored passages. Does this morsel log its signals?")
    weights = list(start)
    velocity = [0.0] * len(start)
    for _ in range(STEPS):
        gradient = [PULL * (first - now) for first, now in zip(start, weights, strict=True)]
        for answers, everyone in contests:
            pairs = zip(expected_signals(weights, answers), expected_signals(weights, everyone), strict=True)
            for index, (wanted, present) in enumerate(pairs):
                gradient[index] += (wanted - present) / len(contests)
        velocity = [0.9 * speed + slope for speed, slope in zip(velocity, gradient, strict=True)]
        weights = [weight + STEP_SIZE * speed for weight, speed in zip(weights, velocity, strict=True)]
    return weights


def share_in_first(count: int, weights: list[float], tests: list[list[Passage]]) -> float:
    hits = sum(any(passage.is_answer for passage in ranked(weights, passages)[:count]) for passages in tests)
    return hits / len(tests)


def line_writer(weights: dict[str, float]) -> Callable[[re.Match[str]], str]:
    return lambda line: f"    {line[1]}: {weights[line[1]]:.2f},"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=110)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    morsel = given.morsel.resolve()
    source = WEIGHTS_FILE.read_text()
    names = [name for name, _ in WEIGHT_LINE.findall(source)]
    present = [float(weight) for _, weight in WEIGHT_LINE.findall(source)]
    gathered = [
        scored_passages(morsel, folder, subject, answers, names)
        for clone in given.clones
        for folder, subject, answers in cases(morsel, clone.resolve(), given.commits)
    ]
    tests = gathered[::4]
    fitted = fit(present, [passages for index, passages in enumerate(gathered) if index % 4])
    print(f"| Weights, on {len(tests)} cases kept out | First | In the first 10 |\n|---|--:|--:|")
    for title, weights in [("present", present), ("fitted", fitted)]:
        print(f"| {title} | {share_in_first(1, weights, tests):.0%} | {share_in_first(10, weights, tests):.0%} |")
    rewritten = WEIGHT_LINE.sub(line_writer(dict(zip(names, fitted, strict=True))), source)
    if given.write:
        WEIGHTS_FILE.write_text(rewritten)
    else:
        print(f"\n{rewritten}")


if __name__ == "__main__":
    main()
