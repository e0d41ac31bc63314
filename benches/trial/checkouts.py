"""The caller's clones, and the scratch checkouts that are made from them."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tasks import Task

HISTORY_DEPTH = 20
NO_GIT_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class TrialError(Exception):
    """Something that the person who runs the trial must put right."""


def git(folder: Path, *arguments: str) -> str:
    environment = {"PATH": os.environ["PATH"], **NO_GIT_CONFIG}
    done = subprocess.run(["git", "-C", str(folder), *arguments], env=environment, capture_output=True, check=False)
    if done.returncode != 0:
        raise TrialError(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


def diff(folder: Path, *revisions: str) -> str:
    """A patch in the one form that scoring reads."""
    return git(folder, "diff", "--unified=0", "--no-renames", "--no-color", "--no-ext-diff", *revisions, "--")


def find_clone(task: Task, places: list[Path]) -> Path:
    """The clone that has the task's commit: one of `places`, or a folder in one that is named for the repository."""
    name = task.repository.split("/")[1]
    for place in places:
        for candidate in [place, *place.glob(f"*{name}*"), *place.glob(f"*{name}*/*")]:
            try:
                git(candidate, "cat-file", "-e", task.commit)
            except TrialError:
                continue
            return candidate.resolve()
    raise TrialError(f"no clone has {task.commit}: clone https://github.com/{task.repository} and name its path")


class Checkouts:
    """One clean checkout of each task's start, of which every player gets a copy."""

    def __init__(self, folder: Path) -> None:
        self.starts = folder / "starts"
        self.clones = folder / "clones.json"

    def prepare(self, tasks: list[Task], places: list[Path]) -> None:
        self.starts.mkdir(parents=True, exist_ok=True)
        self.clones.write_text(json.dumps({task.name: str(find_clone(task, places)) for task in tasks}))
        for task in tasks:
            if not self.start(task).is_dir():
                self.make_start(task)

    def make_start(self, task: Task) -> None:
        clone = self.clone(task)
        commit = git(clone, "rev-parse", task.start).strip()
        with tempfile.TemporaryDirectory(dir=self.starts) as scratch:
            checkout = Path(scratch) / "checkout"
            git(Path(scratch), "init", "--quiet", "--initial-branch=main", checkout.name)
            # Fetching one commit brings no later object, and leaves no remote that leads back to the clone.
            options = ["--quiet", "--no-tags", "--no-write-fetch-head", f"--depth={HISTORY_DEPTH}"]
            git(checkout, "fetch", *options, clone.as_uri(), commit)
            git(checkout, "reset", "--quiet", "--hard", commit)
            checkout.rename(self.start(task))

    def clone(self, task: Task) -> Path:
        if not self.clones.exists():
            raise TrialError(f"{self.clones.parent} has no checkouts: run `prepare` first")
        return Path(json.loads(self.clones.read_text())[task.name])

    def start(self, task: Task) -> Path:
        return self.starts / task.name

    def copy(self, task: Task, destination: Path) -> None:
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(self.start(task), destination, symlinks=True)
        git(destination, "update-index", "-q", "--refresh")

    def changes(self, task: Task, copy: Path) -> str:
        """All that differs in a copy, whether committed, staged or neither."""
        git(copy, "add", "--all")
        return diff(copy, "--cached", git(self.start(task), "rev-parse", "HEAD").strip())
