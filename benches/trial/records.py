"""What the trial stores. A run holds players, and a player is one fresh agent that does one batch on one side."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from checkouts import TrialError
from tasks import Task, batch_of

VERSION = 1
SIDES = ("morsel", "shell")


@dataclass
class Turn:
    script: str
    reply: str


@dataclass
class Attempt:
    """One player's work on one task."""

    turns: list[Turn] = field(default_factory=list)
    handed_in: bool = False
    answer: str = ""
    patch: str = ""


@dataclass(frozen=True)
class Player:
    trial_folder: Path
    run: str
    side: str
    task_set: str
    batch: int
    repeat: int

    @staticmethod
    def named(trial_folder: Path, run: str, name: str) -> "Player":
        side, task_set, batch, repeat = name.split("-")
        return Player(trial_folder, run, side, task_set, int(batch), int(repeat))

    @property
    def name(self) -> str:
        return f"{self.side}-{self.task_set}-{self.batch}-{self.repeat}"

    @property
    def run_folder(self) -> Path:
        return self.trial_folder / "runs" / self.run

    @property
    def folder(self) -> Path:
        return self.run_folder / "players" / self.name

    @property
    def programs(self) -> Path:
        """The folder that comes first on the player's PATH."""
        return self.run_folder / f"{self.side}-bin"

    @property
    def skill(self) -> Path:
        return self.run_folder / "skill.md"

    @property
    def desk(self) -> Path:
        """The only folder that the player hears of: it has the player's command, checkout and home."""
        return self.trial_folder / "desks" / self.run / self.name

    def tasks(self) -> list[Task]:
        return batch_of(self.task_set, self.batch)

    def attempt(self, task: Task) -> Attempt | None:
        path = self.folder / f"{task.name}.json"
        if not path.exists():
            return None
        stored = json.loads(path.read_text())
        if stored.pop("version") != VERSION:
            raise TrialError(f"{path} was recorded by another version of the trial")
        turns = [Turn(**turn) for turn in stored.pop("turns")]
        return Attempt(turns, **stored)

    def save(self, task: Task, attempt: Attempt) -> None:
        # A report may read the record at any moment, so it is replaced whole.
        draft = self.folder / "draft"
        draft.write_text(json.dumps({"version": VERSION, **asdict(attempt)}, indent=1))
        draft.replace(self.folder / f"{task.name}.json")


def players_of(trial_folder: Path, run: str) -> list[Player]:
    folders = sorted((trial_folder / "runs" / run / "players").glob("*"))
    if not folders:
        raise TrialError(f"there is no run named {run} in {trial_folder}")
    return [Player.named(trial_folder, run, folder.name) for folder in folders]
