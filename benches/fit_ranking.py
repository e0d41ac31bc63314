#!/usr/bin/env python3
"""Fits the weights of `find_code` on the cases that `ranking_cases.py` made. It needs numpy and scipy.

    benches/fit_ranking.py CASES [--morsel PATH] [--signals FILE] [--write]

morsel logs the signals of the files and passages that it scores. Each of the three rankings is a softmax, fitted to give
the answers the highest chance: of all files, of the outlined files, and of the functions in the right files. The cases of
the unseen repositories are left out. Some signals rest on the present weights, so build morsel again and repeat the fit
until they stay. `--write` puts them in `src/read/find/weights.rs`.
"""

import argparse
import json
import pickle
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray
from ranking import checkouts, find, is_unseen, print_table, ranking_of, read_cases
from ranking_cases import PROJECT, Case
from scipy.optimize import minimize  # type: ignore[import-untyped]

WEIGHTS_FILE = PROJECT / "src/read/find/weights.rs"
GROUP = re.compile(r"^    (\w+): (\w+) \{\n(.*?)^    \},", re.MULTILINE | re.DOTALL)
WEIGHT = re.compile(r"(\w+): (-?[\d.]+),")
SIGNALS_LINE = re.compile(rb"signals (\{.*\})$", re.MULTILINE)
# Real issues are few, and are what the long queries stand in for.
CASE_WEIGHTS = {"issue": 3.0, "report": 1.0, "question": 1.0, "message": 1.0, "subject": 0.5}
# How strongly each weight is drawn to 0.
PULL = 0.0002
# Only functions are answers, so the cases cannot tell how likely anything else is.
SET_BY_JUDGEMENT = ["function", "between_definitions"]

Vector = NDArray[numpy.float64]
Weights = dict[str, dict[str, float]]


@dataclass
class Contest:
    """The candidates of one case: a row of signals for each, and which of them are answers."""

    signals: Vector
    is_answer: NDArray[numpy.bool_]
    weight: float


def gather(morsel: Path, cases: list[Case]) -> list[tuple[Case, dict[str, Any]]]:
    """Each case with what morsel logged for it. It prints how the present weights do."""
    logs, outcomes = [], []
    for case, folder in checkouts(cases):
        done = find(morsel, case, folder, log="morsel::read::find=trace")
        outcomes.append((case, ranking_of(done.stdout)))
        logs += [(case, json.loads(line)) for line in SIGNALS_LINE.findall(done.stderr)]
    if not logs:
        raise SystemExit("This morsel logged no signals.")
    print_table(outcomes)
    return logs


def contests_of(case: Case, log: dict[str, Any]) -> dict[str, Contest]:
    def contest(rows: list[tuple[list[float], bool]]) -> Contest:
        signals = numpy.array([row for row, _ in rows])
        return Contest(signals, numpy.array([is_answer for _, is_answer in rows]), CASE_WEIGHTS[case.kind])

    outlined = [file for file in log["files"] if "outline" in file]
    is_function = log["names"]["passage"].index("function")
    answers = {(path, line) for path, line in case.functions}
    functions = [
        (signals, (file["path"], line) in answers)
        for file in outlined
        if file["path"] in case.files
        for line, signals in file["passages"]
        if signals[is_function]
    ]
    return {
        "promise": contest([(file["file"], file["path"] in case.files) for file in log["files"]]),
        "outlined": contest([(file["file"] + file["outline"], file["path"] in case.files) for file in outlined]),
        "passage": contest(functions),
    }


def fit(contests: list[Contest]) -> Vector:
    contests = [contest for contest in contests if contest.is_answer.any()]
    signals = numpy.concatenate([contest.signals for contest in contests])
    is_answer = numpy.concatenate([contest.is_answer for contest in contests])
    sizes = numpy.array([len(contest.is_answer) for contest in contests])
    starts = sizes.cumsum() - sizes
    shares = numpy.array([contest.weight for contest in contests]) / sum(contest.weight for contest in contests)

    def loss_and_gradient(weights: Vector) -> tuple[float, Vector]:
        scores = signals @ weights
        odds = numpy.exp(scores - numpy.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        of_all = numpy.add.reduceat(odds, starts)
        of_answers = numpy.add.reduceat(odds * is_answer, starts)
        loss = shares @ numpy.log(of_all / of_answers) + PULL * weights @ weights
        excess = odds / of_all.repeat(sizes) - odds * is_answer / of_answers.repeat(sizes)
        return float(loss), signals.T @ (shares.repeat(sizes) * excess) + 2 * PULL * weights

    return numpy.array(minimize(loss_and_gradient, numpy.zeros(signals.shape[1]), jac=True, method="L-BFGS-B").x)


def fit_all(logs: list[tuple[Case, dict[str, Any]]]) -> Weights:
    names = logs[0][1]["names"]
    contests = [contests_of(case, log) for case, log in logs]
    outlined = fit([each["outlined"] for each in contests])
    vectors = {
        "promise": (names["file"], fit([each["promise"] for each in contests])),
        "file": (names["file"], outlined[: len(names["file"])]),
        "outline": (names["outline"], outlined[len(names["file"]) :]),
        "passage": (names["passage"], fit([each["passage"] for each in contests])),
    }
    return {group: dict(zip(signals, vector, strict=True)) for group, (signals, vector) in vectors.items()}


def with_weights(source: str, fitted: Weights) -> str:
    def rewritten(group: re.Match[str]) -> str:
        lines = []
        for name, present in WEIGHT.findall(group[3]):
            weight = float(present) if name in SET_BY_JUDGEMENT else fitted[group[1]][name]
            lines.append(f"        {name}: {weight:.2f},\n")
        return f"    {group[1]}: {group[2]} {{\n{''.join(lines)}    }},"

    return GROUP.sub(rewritten, source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    parser.add_argument("--signals", type=Path, help="keeps the logged signals here, or reads them if they are")
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    if given.signals and given.signals.exists():
        logs = pickle.loads(given.signals.read_bytes())
    else:
        logs = gather(given.morsel.resolve(), [case for case in read_cases(given.cases) if not is_unseen(case)])
        if given.signals:
            given.signals.write_bytes(pickle.dumps(logs))
    source = with_weights(WEIGHTS_FILE.read_text(), fit_all(logs))
    if given.write:
        WEIGHTS_FILE.write_text(source)
    else:
        print(source)


if __name__ == "__main__":
    main()
