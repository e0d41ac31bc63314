"""The main job through the official Python client, then the TypeScript checks. `checks/clients/run` starts this."""

import asyncio
import json
import logging.handlers
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from scratch import MORSEL, Scratch, http_server, repository

Arguments = dict[str, Any]

# How the client is told to connect, and the revision that must come of it.
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


async def text_of(client: Client, tool: str, arguments: Arguments, *, fails: bool = False) -> str:
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert isinstance(block, TextContent) and result.structured_content is None
    assert result.is_error == fails, block.text
    return block.text


async def follow(client: Client, scratch: Scratch, tool: str, arguments: Arguments) -> list[Arguments]:
    """Follows the `next` in each text, which must be the command line's. Gives the JSON form of the pages."""
    pages = []
    while True:
        text = await text_of(client, tool, arguments)
        assert text == scratch.run(MORSEL, "call", tool, json.dumps(arguments))
        pages.append(json.loads(scratch.run(MORSEL, "call", tool, json.dumps(arguments), "--json")))
        last = text.splitlines()[-1]
        if not last.startswith("next: "):
            return pages
        call = json.loads(last.removeprefix("next: "))
        tool, arguments = call["tool"], call["arguments"]


async def main_job(client: Client, scratch: Scratch, era: str) -> None:
    assert client.protocol_version == ERAS[era], client.protocol_version
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in (await client.list_tools()).tools]
    # The server adds only the mark on the tools that load always.
    marks = {tool["name"]: tool.pop("_meta") for tool in listed if "_meta" in tool}
    assert marks["read_file"] == {"anthropic/alwaysLoad": True}
    assert listed == json.loads(scratch.run(MORSEL, "tools"))
    for prompt in (await client.list_prompts()).prompts:
        assert (await client.get_prompt(prompt.name)).messages

    pages = await follow(client, scratch, "read_file", {"path": "steps.py"})
    assert len(pages) > 1
    assert "".join(page["content"] for page in pages) == (scratch.root / "steps.py").read_text(encoding="utf-8")

    pages = await follow(client, scratch, "git_diff_file", {})
    assert len(pages) > 1
    assert "".join(page["diff"] for page in pages) == scratch.run("git", "diff")

    pages = await follow(client, scratch, "git_list_patches", {"max_tokens": 2000})
    ids = [patch["id"] for page in pages for patch in page["patches"]]
    assert len(pages) > 1 and len(ids) == 134
    await text_of(client, "git_stage_patch", {"ids": ids[::2]})
    assert scratch.run("git", "diff", "--cached", "--numstat") == "67\t67\tsteps.py\n"
    assert "(stale)" in await text_of(client, "git_stage_patch", {"ids": ids[:2]}, fails=True)
    await asyncio.gather(*(text_of(client, "git_stage_patch", {"ids": ids[start::8]}) for start in (1, 3, 5, 7)))
    assert scratch.run("git", "diff") == ""


async def python_client(era: str) -> None:
    with repository() as scratch:
        server = StdioServerParameters(command=MORSEL, args=["mcp"], cwd=scratch.root, env=scratch.env)
        async with Client(server, mode=era) as client:
            await main_job(client, scratch, era)
    print(f"ok: Python client, stdio, {ERAS[era]}")
    with repository() as scratch, http_server(scratch) as (url, token):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=era) as client,
        ):
            await main_job(client, scratch, era)
    print(f"ok: Python client, HTTP, {ERAS[era]}", flush=True)


def main() -> None:
    complaints = logging.handlers.BufferingHandler(capacity=1000)
    logging.getLogger().addHandler(complaints)
    for era in ERAS:
        asyncio.run(python_client(era))
    assert not complaints.buffer, [record.getMessage() for record in complaints.buffer]
    for script in ("client.ts", "conformance.ts"):
        with repository() as scratch, http_server(scratch) as (url, token):
            command = ["node", "--no-warnings", str(Path(sys.argv[1], script)), url, token, MORSEL]
            subprocess.run(command, cwd=scratch.root, env=scratch.env, check=True)


if __name__ == "__main__":
    main()
