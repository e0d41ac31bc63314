"""Plays every contestant's scripts on a task's cases, and keeps each one's cheapest right script."""

import statistics
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from results import Comparison, Entry, Wrong

from tasks.transcripts import Transcript

TASK_TARGET = 1.1
TOTAL_TARGET = 0.5


@dataclass
class Settings:
    # A contestant's transcripts are printed if its name begins with one of these.
    shown: list[str] = field(default_factory=list)
    with_peers: bool = True


settings = Settings()


class Case(ABC):
    @property
    @abstractmethod
    def statement(self) -> str:
        """All that the agent is told."""

    @abstractmethod
    def prepare(self, scratch: Path) -> Path:
        """The repository to work in. One that will be written to is made in `scratch`."""

    @abstractmethod
    def check(self, transcript: Transcript) -> None:
        """Raises `Wrong` unless the work is done."""

    def is_done(self, transcript: Transcript) -> bool:
        try:
            self.check(transcript)
        except Wrong:
            return False
        return True


C = TypeVar("C", bound=Case)
Script = Callable[[Transcript, C], object]


@dataclass(frozen=True)
class Attempt:
    case: Case
    transcript: Transcript
    fault: str | None


def attempt(script: Script[C], case: C) -> Attempt:
    with tempfile.TemporaryDirectory() as scratch:
        transcript = Transcript(case.prepare(Path(scratch)))
        try:
            script(transcript, case)
            case.check(transcript)
        except Wrong as wrong:
            return Attempt(case, transcript, str(wrong))
        return Attempt(case, transcript, None)


def faults_of(attempts: list[Attempt]) -> list[str]:
    return [each.fault for each in attempts if each.fault]


def mean_tokens(attempts: list[Attempt]) -> float:
    return statistics.mean(each.transcript.tokens for each in attempts)


def play(name: str, cases: Sequence[C], scripts: Sequence[Script[C]]) -> Entry:
    """The means over the cases, for the script with the fewest wrong results, and then the fewest tokens."""
    tried = [[attempt(script, case) for case in cases] for script in scripts]
    best = min(tried, key=lambda attempts: (len(faults_of(attempts)), mean_tokens(attempts)))
    if name.replace("`", "").startswith(tuple(settings.shown)):
        for each in best:
            print(f"#### {name}: {each.case.statement}\n{each.transcript}=> {each.fault or 'right'}\n")
    faults = faults_of(best)
    return Entry(
        name,
        mean_tokens(best) or None,
        statistics.mode(faults) if faults else None,
        calls=statistics.mean(len(each.transcript.exchanges) for each in best),
        right=(len(cases) - len(faults), len(cases)),
    )


def compare(
    work: str,
    cases: Sequence[C],
    scripts: Mapping[str, Sequence[Script[C]]],
    *,
    target: float | None = TASK_TARGET,
    most_calls: int | None = None,
) -> list[Comparison]:
    """The first contestant is morsel, and the second the baseline."""
    playing = list(scripts)[: None if settings.with_peers else 2]
    ours, baseline, *others = (play(name, cases, scripts[name]) for name in playing)
    return [Comparison(work, ours, baseline, target, others, most_calls=most_calls)]


def total(comparisons: list[Comparison]) -> Comparison:
    """Each task counts once, by its mean."""

    def summed(name: str, entries: list[Entry]) -> Entry:
        right, cases = (sum(each.right[part] for each in entries if each.right) for part in (0, 1))
        calls, spent = sum(each.calls or 0 for each in entries), sum(each.value or 0 for each in entries)
        return Entry(
            name, spent, "some results are wrong" if right < cases else None, calls=calls, right=(right, cases)
        )

    ours = summed("morsel", [each.ours for each in comparisons])
    baseline = summed("`rg`, `sed`, git", [each.baseline for each in comparisons])
    misses = ["more calls"] if (ours.calls or 0) > (baseline.calls or 0) else []
    return Comparison(f"**all {len(comparisons)} tasks**", ours, baseline, TOTAL_TARGET, misses=misses)
