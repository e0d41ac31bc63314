#!/usr/bin/env python3
"""Runs the real agents on what `morsel install --instructions --hooks` writes, and on the plugin and the extension.

    checks/agents.py [--morsel PATH] [NAME ...]

Each agent talks to a stand-in for its model on loopback, which keeps the request and calls no tool. The request must
have the tools, the skills and the block. The hook must take `start`, and leave it alone on a resume.
The plugin and the extension must pass their clients' validators, install, and bring the tools and the skills.
The agents are installed from npm into target/agents, which needs Node 22 and about 2 GB.
"""

import argparse
import contextlib
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
TOOLS = PROJECT / "target/agents"
QUIET = {
    "DO_NOT_TRACK": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLINE_NO_AUTO_UPDATE": "1",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_OFFLINE": "true",
    "KILO_DISABLE_AUTOUPDATE": "1",
    "KILO_DISABLE_MODELS_FETCH": "1",
    "KILO_TELEMETRY_LEVEL": "off",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
}
# In these, <url> is the stand-in's and <root> is the project.
PROVIDER = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "<url>/v1"}, "models": {"m": {}}}
OPENCODE = json.dumps({"model": "local/m", "provider": {"local": PROVIDER}})
GEMINI = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
CODEX = """model = "m"
model_provider = "local"
analytics.enabled = false
features.plugins = false
model_providers.local = { name = "local", base_url = "<url>/v1" }
projects."<root>".trust_level = "trusted"
"""


@dataclass
class Agent:
    package: str
    start: str
    resume: str | None
    variables: dict[str, str]
    files: dict[str, str]


AGENTS = {
    "claude-code": Agent(
        "@anthropic-ai/claude-code",
        "claude -p hello",
        "claude -p --continue again",
        {"ANTHROPIC_BASE_URL": "<url>", "ANTHROPIC_API_KEY": "none"},
        {},
    ),
    "cline": Agent(
        "cline",
        "cline auth -p openai -k none -m m -b <url>/v1 && cline --auto-approve false 'hello there'; cline hub stop",
        None,
        {},
        {},
    ),
    "codex": Agent(
        "@openai/codex",
        "codex exec --dangerously-bypass-hook-trust hello",
        "codex exec --dangerously-bypass-hook-trust resume --last again",
        {},
        {".codex/config.toml": CODEX},
    ),
    "copilot": Agent(
        "@github/copilot",
        "copilot -p hello",
        "copilot --continue -p again",
        {"COPILOT_PROVIDER_BASE_URL": "<url>/v1", "COPILOT_MODEL": "m", "COPILOT_ALLOW_ALL": "true"},
        {},
    ),
    "gemini": Agent(
        "@google/gemini-cli",
        "gemini -m m --yolo -p hello",
        "gemini -m m --resume latest -p again",
        {"GOOGLE_GEMINI_BASE_URL": "<url>", "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": json.dumps(GEMINI)},
    ),
    "kilo": Agent("@kilocode/cli", "kilo run hello", "kilo run --continue again", {"KILO_CONFIG_CONTENT": OPENCODE}, {}),
    "opencode": Agent(
        "opencode-ai", "opencode run hello", "opencode run --continue again", {"OPENCODE_CONFIG_CONTENT": OPENCODE}, {}
    ),
}
# Each with its client, and the commands that must succeed.
BUNDLES = {
    "plugin": (
        "claude-code",
        [
            "claude plugin validate ../morsel",
            "claude plugin validate --strict ../morsel/plugin",
            "claude plugin marketplace add ../morsel",
            "claude plugin install morsel@morsel",
        ],
    ),
    "extension": (
        "gemini",
        ["gemini extensions validate ../morsel", "yes | gemini extensions install --consent ../morsel"],
    ),
}
# The end of the name in a tool's definition. Its toolset is off in a bare server.
TOOL = 'git_rewrite"'
REFUSAL = b'{"error": {"type": "invalid_request_error", "message": "There is no model here."}}'
ANSWER = b'data: {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hi."}]}, "finishReason": "STOP"}]}\n\n'
REQUESTS: list[str] = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        REQUESTS.append(self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace"))
        # Gemini CLI keeps no conversation that got no answer, so it could not resume one.
        answers = "streamGenerateContent" in self.path
        body = ANSWER if answers else REFUSAL
        self.send_response(200 if answers else 400)
        self.send_header("Content-Type", "text/event-stream" if answers else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@dataclass
class Home:
    root: Path
    env: dict[str, str]
    url: str
    log: str = ""

    def run(self, line: str) -> bool:
        """Whether it succeeded. What it leaves running in its group is ended."""
        command = ["sh", "-c", line.replace("<url>", self.url)]
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
            )
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=180)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            log.seek(0)
            self.log += f"$ {line}\n{log.read()[-1500:]}"
        return process.wait() == 0

    def hears(self, line: str, *texts: str) -> dict[str, bool]:
        REQUESTS.clear()
        self.run(line)
        return {f"the model gets {text!r}": any(text in request for request in REQUESTS) for text in texts}


@contextlib.contextmanager
def home(agent: Agent, morsel: Path, url: str) -> Iterator[Home]:
    """A repository in a home folder of its own."""
    program = agent.start.split()[0]
    path = os.pathsep.join([str(morsel.parent), str(TOOLS / program / "node_modules/.bin"), os.environ["PATH"]])
    if not (TOOLS / program / "node_modules/.bin" / program).exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", TOOLS / program, agent.package], check=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder, "project").resolve()
        root.mkdir()
        for name, text in agent.files.items():
            (root.parent / name).parent.mkdir()
            (root.parent / name).write_text(text.replace("<url>", url).replace("<root>", str(root)))
        variables = {name: value.replace("<url>", url) for name, value in agent.variables.items()}
        # opencode and Kilo Code get their library for plugins from npm when they first see a plugin.
        variables["npm_config_registry"] = subprocess.check_output(["npm", "get", "registry"], text=True).strip()
        variables |= {name: value for name, value in os.environ.items() if name == "NODE_EXTRA_CA_CERTS"}
        made = Home(root, {"PATH": path, "HOME": str(root.parent)} | QUIET | variables, url)
        assert made.run("git init -q && git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m base")
        yield made


def installed(name: str, flag: str, at: Home) -> dict[str, bool]:
    agent = AGENTS[name]
    flag += " --root ." if name == "cline" else ""
    facts = {"install succeeds": at.run(f"morsel install {shlex.quote(name)} --instructions --hooks {flag}")}
    facts |= at.hears(agent.start, TOOL, "git-staging", "morsel --help")
    if agent.resume:
        facts["the hook takes start"] = at.run("morsel checkpoint --delete")
        facts |= at.hears(agent.resume, "hello", "again")
        facts["a resume does not"] = not at.run("morsel checkpoint --delete")
    return facts


def bundled(name: str, at: Home) -> dict[str, bool]:
    client, commands = BUNDLES[name]
    ignored = shutil.ignore_patterns("target", ".git")
    shutil.copytree(PROJECT, at.root.with_name("morsel"), symlinks=True, ignore=ignored)
    facts = {command: at.run(command) for command in commands}
    return facts | at.hears(AGENTS[client].start, TOOL, "git-staging")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*AGENTS, *BUNDLES]))
    arguments = parser.parse_args()
    names = arguments.names or [*AGENTS, *BUNDLES]
    if unknown := set(names) - {*AGENTS, *BUNDLES}:
        parser.error(f"no such name: {', '.join(unknown)}")
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    failed = False
    for name, flag in itertools.product(names, ["", "--user"]):
        if (name in BUNDLES and flag) or (name == "cline" and not flag):
            continue
        agent = AGENTS[BUNDLES[name][0] if name in BUNDLES else name]
        with home(agent, arguments.morsel.resolve(), f"http://127.0.0.1:{model.server_port}") as at:
            facts = bundled(name, at) if name in BUNDLES else installed(name, flag, at)
        faults = [fact for fact, holds in facts.items() if not holds]
        print(f"{name} {flag}".strip(), f"FAILED: {faults}\n{at.log}" if faults else "ok", flush=True)
        failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
