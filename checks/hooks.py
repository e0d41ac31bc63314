#!/usr/bin/env python3
"""Commits one of two hunks under the real pre-commit, lint-staged and lefthook, each of which sets the other aside.

    checks/hooks.py [--morsel PATH]

Each runs a check that passes or fails after a second. The commit is left to run, or is cancelled during the check by
SIGTERM or over MCP. Afterwards the file must be as it was, only a commit that passed may exist, and nothing may run on.
The three are installed from their registries into target/hooks; lint-staged needs Node.
"""

import argparse
import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
TOOLS = PROJECT / "target/hooks"
BASE = "".join(f"line {number}\n" for number in range(30))
EDITED = BASE.replace("line 2\n", "chosen\n").replace("line 20\n", "not chosen\n")
LOCAL_HOOK = {"id": "check", "name": "check", "language": "system", "entry": "sh check.sh"}
# Each tool's configuration, in the JSON that YAML includes, and the command that installs its hook.
SET_UPS = {
    "pre-commit": (".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": [LOCAL_HOOK]}]}, "pre-commit install"),
    "lefthook": ("lefthook.yml", {"pre-commit": {"commands": {"check": {"run": "sh check.sh"}}}}, "lefthook install"),
    "lint-staged": (
        ".lintstagedrc.json",
        {"f": "sh check.sh"},
        r"printf '#!/bin/sh\nlint-staged\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
    ),
}


def install() -> str:
    """The PATH that has the three tools."""
    if not (TOOLS / "node_modules").exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
        subprocess.run([TOOLS / "bin/pip", "install", "-q", "pre-commit", "lefthook"], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", TOOLS, "lint-staged@15"], check=True)
    return f"{TOOLS}/bin:{TOOLS}/node_modules/.bin:{os.environ['PATH']}"


def commit(morsel: Path, root: Path, env: dict[str, str], patch: str, way: str) -> None:
    """Returns once morsel has ended."""
    words = ["mcp"] if way == "mcp" else ["commit", patch, "-m", "Chosen"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([morsel, *words], cwd=root, env=env, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as child:

        def send(method: str, params: dict[str, object], **fields: int) -> None:
            assert child.stdin
            child.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode() + b"\n")
            child.stdin.flush()

        if way == "mcp":
            client = {"name": "check", "version": "1"}
            send("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}, id=1)
            send("notifications/initialized", {})
            send("tools/call", {"name": "git_commit", "arguments": {"ids": [patch], "message": "Chosen"}}, id=2)
        while not (root / ".git/began").exists():
            assert child.poll() is None, "the hook did not run"
            time.sleep(0.02)
        if way == "signal":
            child.terminate()
        if way == "mcp":
            send("notifications/cancelled", {"requestId": 2})


def runs_in(root: Path) -> bool:
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == root:
                return True
    return False


def holds(morsel: Path, path: str, tool: str, passes: bool, way: str) -> bool:
    with tempfile.TemporaryDirectory() as home:
        root = Path(home).resolve() / "root"
        root.mkdir()
        env = {"PATH": path, "HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "EMAIL": "a@example.com"}

        def shell(line: str) -> str:
            return subprocess.run(line, shell=True, cwd=root, env=env, check=True, capture_output=True, text=True).stdout

        name, configuration, install_hook = SET_UPS[tool]
        (root / name).write_text(json.dumps(configuration))
        (root / "check.sh").write_text(f"touch .git/began; sleep 1; exit {int(not passes)}\n")
        (root / "f").write_text(BASE)
        shell(f"git init -q && git config user.name Author && git add -A && git commit -qm Base && {install_hook}")
        (root / "f").write_text(EDITED)
        listing = subprocess.run([morsel, "patches", "--json"], cwd=root, env=env, check=True, capture_output=True)
        commit(morsel, root, env, json.loads(listing.stdout)["patches"][0]["id"], way)
        is_quiet = not runs_in(root)
        committed = BASE.replace("line 2\n", "chosen\n") if passes and way == "plain" else BASE
        return is_quiet and (root / "f").read_text() == EDITED and shell("git show HEAD:f") == shell("git show :f") == committed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    morsel, path = parser.parse_args().morsel.resolve(), install()
    faults = 0
    for tool, passes, way in itertools.product(SET_UPS, [True, False], ["plain", "signal", "mcp"]):
        is_sound = holds(morsel, path, tool, passes, way)
        print(f"{'ok' if is_sound else 'FAULT'}: {tool}, {'passing' if passes else 'failing'}, {way}")
        faults += not is_sound
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
