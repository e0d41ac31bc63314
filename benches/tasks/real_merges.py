"""List the conflicts of real merges, from the histories of the clones that the caller names."""

import re
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from oracles import unseen
from programs import git, output
from results import Comparison, expect

from tasks.play import Case, compare
from tasks.transcripts import Transcript

MERGES_OF_A_CLONE = 8
LOCK_FILES = ["*.lock", "*-lock.*", "*go.sum"]
DIFF = "git diff -- " + " ".join(f"':!{glob}'" for glob in LOCK_FILES)
WITH_BASE = "-c merge.conflictStyle=diff3"
MARKERS = re.compile(r"^<{7} .*?\n(.*?)^\|{7} .*?\n(.*?)^={7}\r?\n(.*?)^>{7} ", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Merge(Case):
    clone: Path
    sha: str

    @property
    def statement(self) -> str:
        return f"See the conflicts of {self.clone.name}'s merge {self.sha[:10]}."

    def prepare(self, scratch: Path) -> Path:
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", str(self.clone), ".")
        git(scratch, "checkout", "--quiet", "-B", "merging", f"{self.sha}^")
        git(scratch, "branch", "--force", "incoming", f"{self.sha}^2")
        output(scratch, "sh", "-c", "! git merge incoming")
        return scratch

    def check(self, transcript: Transcript) -> None:
        """Every file must be named, and every line shown that one side alone has in a conflict."""
        folder = transcript.folder
        paths = git(folder, "diff", "--name-only", "--diff-filter=U", "--", *(f":!{glob}" for glob in LOCK_FILES))
        tree = trial_merge(folder, "HEAD", "incoming")[0]
        for path in paths.splitlines():
            expect(path in transcript.seen, "leaves out a file")
            for sides in MARKERS.findall(git(folder, "show", f"{tree}:{path}")):
                current, base, incoming = (set(side.splitlines()) for side in sides)
                expect(not unseen((current ^ incoming) - base, transcript.seen), "leaves out a side's line")


def trial_merge(folder: Path, current: str, incoming: str) -> list[str]:
    """The tree, with the base in its markers, and then the conflicted paths."""
    options = "--write-tree --name-only --no-messages"
    return output(folder, "sh", "-c", f"git {WITH_BASE} merge-tree {options} {current} {incoming} || :").splitlines()


def conflicted_merges(clone: Path) -> list[Merge]:
    """The latest that conflict in more than lock files."""

    def conflicts(sha: str) -> bool:
        paths = trial_merge(clone, f"{sha}^", f"{sha}^2")[1:]
        return any(not any(Path(path).match(glob) for glob in LOCK_FILES) for path in paths)

    shas = git(clone, "rev-list", "--min-parents=2", "--max-parents=2", "HEAD").split()
    return [Merge(clone, sha) for sha in islice(filter(conflicts, shas), MERGES_OF_A_CLONE)]


def with_base(transcript: Transcript, _: Merge) -> None:
    """As if its user had always had that setting."""
    output(transcript.folder, "sh", "-c", f"git merge --abort && ! git {WITH_BASE} merge incoming")
    transcript.shell(DIFF)


def real_merges(clones: list[Path]) -> list[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        return compare_in(Path(scratch), clones)


def compare_in(scratch: Path, clones: list[Path]) -> list[Comparison]:
    merges = []
    for clone in clones:
        # A trial merge writes objects, which must not land in the caller's clone.
        git(scratch, "clone", "--quiet", "--shared", "--bare", str(clone.resolve()), clone.name)
        merges += conflicted_merges(scratch / clone.name)
    if not merges:
        return []
    return compare(
        f"list the conflicts of real merges ({', '.join(clone.name for clone in clones)})",
        merges,
        {
            "morsel": [lambda transcript, _: transcript.paged("morsel conflicts")],
            "`git diff`, no lock files": [lambda transcript, _: transcript.shell(DIFF)],
            "git, with the base too": [with_base],
        },
        target=0.7,
    )
