// The official TypeScript client reads, stages and undoes, over each transport and in each era.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [url, token, morsel] = process.argv.slice(2);
assert(url && token && morsel);

const run = (command: string, ...words: string[]) => execFileSync(command, words, { encoding: "utf8" });

const transports: Record<string, () => Transport> = {
  stdio: () => new StdioClientTransport({ command: morsel, args: ["mcp"] }),
  HTTP: () =>
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
};
const eras = [
  ["legacy", "2025-11-25"],
  ["auto", "2026-07-28"],
] as const;

async function textOf(client: Client, name: string, values: Record<string, unknown>, isError = false) {
  const result = await client.callTool({ name, arguments: values });
  const [block, ...more] = result.content;
  assert(block?.type === "text" && more.length === 0);
  assert.equal(result.isError, isError, block.text);
  return block.text;
}

for (const [name, transport] of Object.entries(transports)) {
  for (const [mode, revision] of eras) {
    const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(transport());
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    // The server adds only the mark on the tools that load always.
    const { tools } = await client.listTools();
    assert.deepEqual(tools.find((tool) => tool.name === "read_file")?.["_meta"], { "anthropic/alwaysLoad": true });
    for (const tool of tools) delete tool["_meta"];
    assert.deepEqual(tools, JSON.parse(run(morsel, "tools")));

    const read = { path: "steps.py", symbol: "step_399" };
    assert.equal(await textOf(client, "read_file", read), run(morsel, "call", "read_file", JSON.stringify(read)));
    assert.equal(await textOf(client, "git_diff_file", {}), run(morsel, "call", "git_diff_file"));
    assert.match(await textOf(client, "read_file", { path: "steps.py", start_line: 0 }, true), /invalid_argument/);

    const [id] = /\b[0-9a-f]{12}\b/.exec(await textOf(client, "git_list_patches", {})) ?? [];
    await textOf(client, "git_stage_patch", { ids: [id] });
    assert.equal(run("git", "diff", "--cached", "--numstat"), "1\t1\tsteps.py\n");
    await textOf(client, "git_undo", {});
    assert.equal(run("git", "diff", "--cached"), "");

    await client.close();
    console.log(`ok: TypeScript client, ${name}, ${revision}`);
  }
}
