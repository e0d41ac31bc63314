"""Finds the contestants' programs, and installs the pinned ones under target/peers when they are first needed."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from corpus import ROOT
from results import Wrong, expect

HOME = ROOT / "target" / "peers"
SETTINGS = Path(__file__).parent / "peers"


@dataclass(frozen=True)
class Peer:
    registry: str
    package: str
    version: str

    @property
    def folder(self) -> Path:
        return HOME / f"{self.package.rpartition('/')[2]}-{self.version}"

    @property
    def bin(self) -> Path:
        return self.folder / ("node_modules/.bin" if self.registry == "npm" else "bin")

    def installation(self) -> list[list[str]]:
        folder, pinned = str(self.folder), f"{self.package}@{self.version}"
        uv, exact = str(Path(sys.executable).with_name("uv")), pinned.replace("@", "==")
        return {
            "crates": [["cargo", "install", "--locked", "--root", folder, pinned]],
            "PyPI": [
                [uv, "venv", "--clear", "--python", sys.executable, folder],
                [uv, "pip", "install", "--python", folder, exact],
            ],
            "conda-forge": [["micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", exact]],
            "npm": [["npm", "install", "--ignore-scripts", "--prefix", folder, pinned]],
        }[self.registry]


PEERS = {
    "git-surgeon": Peer("crates", "git-surgeon", "0.1.17"),
    "tilth": Peer("crates", "tilth", "0.12.0"),
    "jj": Peer("conda-forge", "jujutsu", "0.40.0"),
    "aider": Peer("PyPI", "aider-chat", "0.86.2"),
    "serena": Peer("PyPI", "serena-agent", "2.1.0"),
    "pyright-langserver": Peer("npm", "pyright", "1.1.403"),
}

# No contestant sees the user's settings, and commits come out the same on every run.
ENVIRONMENT = {
    "PATH": os.pathsep.join([*(str(PEERS[name].bin) for name in ["git-surgeon", "tilth", "jj"]), os.environ["PATH"]]),
    "HOME": str(HOME),
    "LC_ALL": "C.UTF-8",
    "GIT_SURGEON_NO_UPDATE_CHECK": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": str(SETTINGS / "gitconfig"),
    "JJ_CONFIG": str(SETTINGS / "jj.toml"),
    **{
        f"GIT_{role}_{field}": value
        for role in ["AUTHOR", "COMMITTER"]
        for field, value in [("NAME", "Benchmark"), ("EMAIL", "bench@example.com"), ("DATE", "2024-01-01T00:00:00Z")]
    },
}

_chosen: dict[str, str] = {}


def choose(program: str, path: Path) -> None:
    """A copy is measured, under the program's name, so that a build in the meantime changes nothing."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    _chosen[program] = str(shutil.copy(path, Path(folder) / program))
    ENVIRONMENT["PATH"] = folder + os.pathsep + ENVIRONMENT["PATH"]


def locate(program: str) -> str:
    """The program's path. One that cannot be had is a fault of that contestant, and the others still run."""
    path = _chosen.get(program) or _find(program)
    if not path:
        raise Wrong("could not be installed" if program in PEERS else "is not installed")
    return path


@cache
def _find(program: str) -> str | None:
    peer = PEERS.get(program)
    if not peer:
        return shutil.which(program)
    if not (peer.bin / program).exists():
        print(f"installing {peer.package} {peer.version}", file=sys.stderr)
        for command in peer.installation():
            if not shutil.which(command[0]) or subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                return None
    return str(peer.bin / program)


def output(folder: Path, *command: str, stdin: bytes | None = None, path: str = "") -> str:
    """What a command prints, line endings kept."""
    located, environment = [locate(command[0]), *command[1:]], ENVIRONMENT | {"PATH": path or ENVIRONMENT["PATH"]}
    # Given even an empty pipe, ripgrep would search that.
    source = None if stdin else subprocess.DEVNULL
    done = subprocess.run(
        located, cwd=folder, env=environment, stdin=source, input=stdin, capture_output=True, check=False
    )
    expect(done.returncode == 0, failure(done.returncode, done.stderr or done.stdout))
    return done.stdout.decode(errors="replace")


def git(folder: Path, *arguments: str) -> str:
    return output(folder, "git", *arguments)


def failure(code: int, message: bytes) -> str:
    first_line = message.decode(errors="replace").strip().partition("\n")[0]
    return f"exits with {code}: {first_line[:80]}"
