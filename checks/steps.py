#!/usr/bin/env python3
"""Has the real Claude Code, Codex and Gemini CLI use their tools between morsel's hooks.

    checks/steps.py [--morsel PATH] [NAME ...]

A stand-in for the model, on loopback, calls the client's own edit and shell tools by a script. The conversation writes
two files beside a person's edit, destroys all three, is told so, undoes that, and commits its own lines.
The agents are those of checks/agents.py.
"""

import argparse
import json
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from agents import AGENTS, PROJECT, Home, home

Json = dict[str, Any]
SHELL_COMMANDS = [
    "echo shell >> shared",
    "git reset --hard && git clean -f edited && false",
    "morsel undo",
    "morsel commit --since start -m mine",
]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Json | str


def claude_reply(call: Call | None, number: int) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def codex_reply(call: Call | None, number: int) -> list[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call and isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": call.tool, "input": call.arguments}
    elif call:
        arguments = json.dumps(call.arguments)
        item = {"type": "function_call", "call_id": f"call_{number}", "name": call.tool, "arguments": arguments}
    return [
        {"type": "response.created", "response": {"id": f"response_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"response_{number}"}},
    ]


def gemini_reply(call: Call | None, _: int) -> list[Json]:
    part = {"functionCall": {"name": call.tool, "args": call.arguments}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


@dataclass(frozen=True)
class Client:
    start: str
    reply: Callable[[Call | None, int], list[Json]]
    write: Callable[[Path], Call]
    shell: Callable[[str], Call]


CLIENTS = {
    "claude-code": Client(
        "claude -p hello --allowedTools Bash Write",
        claude_reply,
        lambda path: Call("Write", {"file_path": str(path), "content": "edit\n"}),
        lambda command: Call("Bash", {"command": command}),
    ),
    # In its sandbox the git folder is read-only, so no git command could destroy anything.
    "codex": Client(
        "codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access -m gpt-5.5 hello",
        codex_reply,
        lambda path: Call("apply_patch", f"*** Begin Patch\n*** Add File: {path.name}\n+edit\n*** End Patch\n"),
        lambda command: Call("exec_command", {"cmd": command, "login": False}),
    ),
    "gemini": Client(
        "gemini -m m --yolo -p hello",
        gemini_reply,
        lambda path: Call("write_file", {"file_path": str(path), "content": "edit\n"}),
        lambda command: Call("run_shell_command", {"command": command}),
    ),
}


class Model(BaseHTTPRequestHandler):
    client = CLIENTS["claude-code"]
    script: list[Call]
    requests: list[str]

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace")
        self.requests.append(request)
        # A client also asks its model for titles and the like, with no tools on offer.
        is_due = self.script and f'"{self.script[0].tool}"' in request
        events = self.client.reply(self.script.pop(0) if is_due else None, len(self.requests))
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        body = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def converse(name: str, at: Home) -> dict[str, bool]:
    client = Model.client = CLIENTS[name]
    Model.script = [client.write(at.root / "edited"), *map(client.shell, SHELL_COMMANDS)]
    Model.requests = []
    assert at.run("git config user.name A && git config user.email a@example.com")
    assert at.run("echo base > shared && git add shared && git commit -qm shared && echo person >> shared")
    facts = {"install succeeds": at.run(f"morsel install {name} --user --hooks")}
    at.run(client.start)
    at.run("git log --stat -1; git diff; morsel undo --list")
    return facts | {
        "every tool is called": not Model.script,
        "the model is told of the loss": any("did not write" in request for request in Model.requests),
        "its edit is committed": at.run('test "$(git show HEAD:edited)" = edit'),
        "its shell's line is committed, and not the person's": at.run(
            'test "$(git show HEAD:shared | xargs)" = "base shell"'
        ),
        "the person's line is back": at.run('test "$(xargs < shared)" = "base person shell"'),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CLIENTS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(CLIENTS):
        parser.error(f"no such name: {', '.join(unknown)}")
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    failed = False
    for name in arguments.names or CLIENTS:
        with home(AGENTS[name], arguments.morsel.resolve(), f"http://127.0.0.1:{model.server_port}") as at:
            facts = converse(name, at)
        faults = [fact for fact, holds in facts.items() if not holds]
        print(name, f"FAILED: {faults}\n{at.log}" if faults else "ok", flush=True)
        failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
