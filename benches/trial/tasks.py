"""The trial's tasks, which are data: one TOML file for each set."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# `familiar` is in small repositories that a model knows by heart, so its tasks take no searching.
TASK_SETS = ("tuning", "unseen", "familiar")
BATCH_SIZE = 6


@dataclass(frozen=True)
class Task:
    name: str
    # `owner/name` on GitHub.
    repository: str
    kind: Literal["question", "fix"]
    # The commit that a question is about, or the real fix.
    commit: str
    # Each must be found in a question's answer, or in the lines that a fix adds.
    patterns: list[str]
    text: str

    @property
    def start(self) -> str:
        """The revision that the player gets."""
        return f"{self.commit}^" if self.kind == "fix" else self.commit


def tasks_of(task_set: str) -> list[Task]:
    rows = tomllib.loads(Path(__file__).with_name(f"{task_set}.toml").read_text())["task"]
    return [Task(**row) for row in rows]


def all_tasks() -> list[Task]:
    return [task for task_set in TASK_SETS for task in tasks_of(task_set)]


def batch_of(task_set: str, number: int) -> list[Task]:
    """A batch has one task from each repository, so that no task teaches a player the code of another."""
    return tasks_of(task_set)[(number - 1) * BATCH_SIZE : number * BATCH_SIZE]
