"""Calls tools: on any MCP server over its standard streams, and on morsel's command line."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from harness import Json
from programs import ENVIRONMENT, locate, output
from results import expect

# A budget that no reply here reaches.
UNLIMITED = 10**7
MORSEL_ID = re.compile(r"^[0-9a-f]{7,12}\b", re.MULTILINE)
SURGEON_ID = re.compile(r"^([0-9a-f]{7,}(?:-\d+)?) ", re.MULTILINE)


@dataclass
class Server:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    sent: int = 0
    instructions: str = ""

    def call(self, tool: str, arguments: Json) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(part["text"] for part in result["content"])
        expect(not result.get("isError"), f"{tool} fails: {text[:80]}")
        return text

    def request(self, method: str, params: Json) -> Json:
        self.sent += 1
        self.send(encode({"id": self.sent, "method": method, "params": params}))
        while line := self.replies.readline():
            if (reply := json.loads(line)).get("id") == self.sent and "method" not in reply:
                break
        expect(line, "the server has ended")
        expect("result" in reply, f"{method} fails: {reply.get('error')}")
        return dict(reply["result"])

    def send(self, message: bytes) -> None:
        # If the server has ended, the reply that does not come says so.
        with suppress(BrokenPipeError):
            os.write(self.requests.fileno(), message)


def encode(message: Json) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"


@contextmanager
def serve(folder: Path, program: str, *arguments: str, variables: dict[str, str] | None = None) -> Iterator[Server]:
    command, pipe = [locate(program), *arguments], subprocess.PIPE
    environment = ENVIRONMENT | (variables or {})
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=1 << 16
    ) as process:
        assert process.stdin and process.stdout
        server = Server(process.pid, process.stdin, process.stdout)
        try:
            client = {"name": "benchmark", "version": "1"}
            greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
            server.instructions = server.request("initialize", greeting).get("instructions", "")
            server.send(encode({"method": "notifications/initialized"}))
            yield server
        finally:
            process.terminate()


def morsel_command(tool: str, **arguments: object) -> list[str]:
    return ["morsel", "call", tool, json.dumps(arguments)]


def morsel_json(folder: Path, tool: str, **arguments: object) -> Json:
    return dict(json.loads(output(folder, *morsel_command(tool, **arguments), "--json")))
