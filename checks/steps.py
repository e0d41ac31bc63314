#!/usr/bin/env python3
"""Has the real Claude Code, Codex and Gemini CLI use their tools between morsel's hooks.

    checks/steps.py [--morsel PATH] [NAME ...]

A stand-in for the model, on loopback, calls the client's own edit and shell tools by a script. Beside a person's work,
the conversation runs each of six destructive commands, is told of the loss, and takes it back with one `morsel undo`.
Then it and a second conversation edit one file, and each commits its own lines.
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
# On `topic`, whose commit conflicts with that of `main`.
HISTORY = """git config user.name A && git config user.email a@example.com && git branch -M main && mkdir src &&
echo base | tee shared src/a clash && git add . && git commit -qm files && git branch topic &&
echo main > clash && git commit -qam main && git switch -q topic && echo topic > clash && git commit -qam topic"""
PERSONS_WORK = """echo idea >> src/a && git stash -q && echo staged >> src/a && git add src/a && echo unstaged >> src/a &&
echo person >> shared && echo notes > notes && chmod 600 notes"""
# The first one fails, for which Claude Code has an event of its own.
LOSSES = [
    "git reset --hard && false",
    "git checkout -- .",
    "git clean -fd",
    "git stash drop",
    "rm -rf src",
    "git rebase --autostash -X ours main",
]
# The bytes, the modes, the index, the branches and the stash.
STATE = """(git ls-files --stage; git for-each-ref; git symbolic-ref HEAD;
git ls-files --cached --others | sort | while read -r name; do ls -l "$name" | cut -c1-10; cat "$name"; done) 2>&1"""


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
    # The losses that the client itself refuses to run.
    refuses: tuple[str, ...] = ()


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
        refuses=("rm -rf src",),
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
    # A function among the calls is what a person or another conversation does in between.
    script: list[Call | Callable[[], object]]
    requests: list[str]

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace")
        self.requests.append(request)
        while self.script and not isinstance(self.script[0], Call) and self.offers_tools(request):
            between = self.script.pop(0)
            assert not isinstance(between, Call)
            between()
        call = self.script.pop(0) if self.script and self.offers_tools(request) else None
        assert call is None or isinstance(call, Call)
        events = self.client.reply(call, len(self.requests))
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        body = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def offers_tools(self, request: str) -> bool:
        """A client also asks its model for titles and the like, with no tools on offer."""
        return f'"{self.client.shell("").tool}"' in request

    def log_message(self, format: str, *args: object) -> None:
        pass


def converse(name: str, at: Home) -> dict[str, bool]:
    client = Model.client = CLIENTS[name]
    Model.requests = []
    assert at.run(HISTORY) and at.run(PERSONS_WORK) and at.run(f"{STATE} > ../state")
    facts = {"install succeeds": at.run(f"morsel install {name} --user --hooks")}

    def check(fact: str, line: str) -> Callable[[], None]:
        return lambda: facts.update({fact: at.run(line)})

    def check_told(command: str, operation: int) -> Callable[[], None]:
        offer = f"`morsel undo {operation}` brings it back"
        return lambda: facts.update({f"the model is told of {command}": offer in Model.requests[-1]})

    def second_conversation() -> None:
        rest = Model.script
        Model.script = [client.shell("echo second >> shared"), client.shell("morsel commit --since start -m second")]
        at.run(client.start)
        Model.script = rest

    Model.script = []
    for number, command in enumerate(loss for loss in LOSSES if loss not in client.refuses):
        Model.script += [
            client.shell(command),
            # Each loss and each undo is an operation.
            check_told(command, 2 * number + 1),
            check(f"{command} destroys something", f"! {STATE} | cmp -s - ../state"),
            client.shell("morsel undo"),
            check(f"one undo takes back {command}", f"{STATE} | diff ../state -"),
        ]
    Model.script += [
        client.write(at.root / "edited"),
        client.shell("echo first >> shared"),
        second_conversation,
        check("the second conversation commits its line", 'test "$(git show HEAD:shared | xargs)" = "base second"'),
        client.shell("morsel commit --since start -m first"),
    ]
    at.run(client.start)
    at.run("git log --stat -2; git diff; morsel undo --list")
    return facts | {
        "every tool is called": not Model.script,
        "the first commits its edit": at.run('test "$(git show HEAD:edited)" = edit'),
        "and its line": at.run('test "$(git show HEAD:shared | xargs)" = "base first second"'),
        "the person's line stays": at.run('test "$(xargs < shared)" = "base person first second"'),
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
