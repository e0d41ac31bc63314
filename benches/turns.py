"""Times contestants in turns, and checks every answer."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from programs import ENVIRONMENT, failure, locate
from results import Entry, Wrong, expect

MOST_ROUNDS = 21
LEAST_ROUNDS = 3
# A contestant that has had its least rounds and this long sits out the rest.
ENOUGH_SECONDS = 1
# After this long it does so even without them.
SLOW_SECONDS = 3


@dataclass(frozen=True)
class Contestant:
    name: str
    # Does the work once, and gives the seconds that it took. Raises `Wrong`.
    attempt: Callable[[], float]


def process(name: str, folder: Path, command: list[str], check: Callable[[str], None]) -> Contestant:
    return Contestant(name, lambda: timed(folder, command, check))


def timed(folder: Path, command: list[str], check: Callable[[str], None]) -> float:
    """From the start of the process to its end. It writes to a file, since a pipe would time the reader too."""
    located = [locate(command[0]), *command[1:]]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        code = subprocess.call(
            located, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=out, stderr=errors
        )
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        expect(code == 0, failure(code, errors.read()))
        check(out.read().decode(errors="replace"))
    return seconds


def race(*contestants: Contestant) -> list[Entry]:
    """Each one's median, in milliseconds. A first round warms the caches and does not count."""
    times: list[list[float]] = [[] for _ in contestants]
    spent = [0.0 for _ in contestants]
    faults: dict[int, str] = {}
    for round_number in range(1 + MOST_ROUNDS):
        for turn in range(len(contestants)):
            # Each round begins with another contestant.
            index = (round_number + turn) % len(contestants)
            if index in faults or spent[index] > (ENOUGH_SECONDS if round_number > LEAST_ROUNDS else SLOW_SECONDS):
                continue
            start = time.perf_counter()
            try:
                times[index].append(contestants[index].attempt())
            except Wrong as wrong:
                faults[index] = str(wrong)
            spent[index] += time.perf_counter() - start if round_number else 0
    return [
        Entry(each.name, fault=faults[index]) if index in faults else Entry(each.name, median_ms(times[index][1:]))
        for index, each in enumerate(contestants)
    ]


def median_ms(seconds: list[float]) -> float:
    return 1000 * statistics.median(seconds)
