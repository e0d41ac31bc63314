"""What an agent is sent before any task: tool definitions, a server's instructions, and skills."""

import json
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import fixtures
from corpus import ROOT
from results import Entry, Wrong
from servers import Server, serve

from tasks.serena import serena
from tasks.transcripts import tokens


def server_cost(name: str, start: Callable[[], AbstractContextManager[Server]]) -> Entry:
    try:
        with start() as server:
            tools = server.request("tools/list", {})["tools"]
    except Wrong as wrong:
        return Entry(name, fault=str(wrong))
    # Clients pass on only these to the model.
    definitions = [{key: tool.get(key) for key in ["name", "description", "inputSchema"]} for tool in tools]
    cost = tokens(json.dumps(definitions, separators=(",", ":"), ensure_ascii=False)) + tokens(server.instructions)
    return Entry(f"{name}: {len(tools)} definitions, and instructions", cost)


def fixed_cost() -> list[Entry]:
    folder = fixtures.release()
    skills = [file.read_text() for file in sorted(ROOT.glob("skills/*/SKILL.md"))]
    headers = [re.split("^---$", skill, flags=re.MULTILINE)[1] for skill in skills]
    return [
        Entry(f"morsel's {len(skills)} skills: the descriptions, always sent", sum(map(tokens, headers))),
        Entry(f"morsel's {len(skills)} skills: all of them loaded", sum(map(tokens, skills))),
        server_cost("morsel's server", lambda: serve(folder, "morsel", "mcp")),
        server_cost("tilth's server", lambda: serve(folder, "tilth", "--mcp", "--no-overview")),
        server_cost("Serena", lambda: nullcontext(serena(folder))),
        Entry("`rg`, `sed`, git and jj, which a model knows", 0),
    ]
