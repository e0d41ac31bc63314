"""What a measurement gives, and whether that meets its target."""

import math
from dataclasses import dataclass, field


class Wrong(Exception):
    """A contestant failed, or its answer is not right."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


@dataclass(frozen=True)
class Entry:
    """One contestant's figure. With a fault it is reported, but never compared."""

    name: str
    value: float | None = None
    fault: str | None = None
    calls: float | None = None
    # In how many cases the result was right, and of how many.
    right: tuple[int, int] | None = None
    # False for a yardstick that nobody could run, such as a limit.
    is_contestant: bool = True

    @property
    def is_morsel(self) -> bool:
        return self.name.startswith("morsel")

    def over(self, other: "Entry") -> float | None:
        if self.fault or other.fault or self.value is None or not other.value:
            return None
        return self.value / other.value


@dataclass(frozen=True)
class Comparison:
    """`ours` may be at most `target` times `baseline`, and take at most `most_calls`."""

    work: str
    ours: Entry
    baseline: Entry
    target: float | None
    others: list[Entry] = field(default_factory=list)
    # The target's further conditions that do not hold.
    misses: list[str] = field(default_factory=list)
    most_calls: int | None = None

    @property
    def entries(self) -> list[Entry]:
        return [self.ours, self.baseline, *self.others]

    @property
    def is_met(self) -> bool:
        ratio = self.ours.over(self.baseline)
        has_few_calls = (self.ours.calls or 0) <= (self.most_calls or math.inf)
        return ratio is not None and ratio <= (self.target or math.inf) and has_few_calls and not self.misses
