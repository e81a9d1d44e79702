// Reserves with an official MCP client, lets a person edit the reservation, and asks for the undo.
// Usage: conflict.js http|stdio VERSION. It prints the handoff's id.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as FirstHTTP } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** @typedef {{ state?: string, object?: string, replayed?: boolean, handoff?: string, next: string, error?: { code: string }, items?: { undo?: string, outcome?: string, handoff?: string }[] }} Result */

const [transport, version] = process.argv.slice(2);
const env = /** @type {Record<string, string>} */ (process.env);
const info = { name: "test", version: "1" };
const url = new URL(`${env.GUARD_URL}/mcp`);
const http = { requestInit: { headers: { Authorization: `Bearer ${env.GUARD_TOKEN}` } } };
const stdio = { command: env.GUARD_PROGRAM, args: ["mcp"], env };

async function connect() {
  if (version === "v1") {
    const client = new FirstClient(info);
    await client.connect(transport === "http" ? new FirstHTTP(url, http) : new FirstStdio(stdio));
    return client;
  }
  const client = new Client(info, { versionNegotiation: { mode: { pin: version } } });
  await client.connect(transport === "http" ? new StreamableHTTPClientTransport(url, http) : new StdioClientTransport(stdio));
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return client;
}

const client = await connect();

/** @type {(name: string, args: Record<string, unknown>) => Promise<Result>} */
const call = async (name, args) => /** @type {Result} */ ((await client.callTool({ name, arguments: args })).structuredContent);

// Having listed the tools, the client checks every result against its output schema.
assert.ok((await client.listTools()).tools.some((tool) => tool.name === "inventory_reserve"));

const task = `T-${transport}-${version}`;
const reserved = await call("inventory_reserve", { task, input: { qty: 2 } });
assert.equal(reserved.state, "succeeded");
const repeated = await call("inventory_reserve", { task, input: { qty: 2 } });
assert.deepEqual(repeated, { ...reserved, replayed: true, next: repeated.next });
assert.match(repeated.next, /^Nothing was written now/);
assert.equal((await call("inventory_reserve", { task, input: { qty: 5 } })).error?.code, "step_reused");

assert.ok((await fetch(`${env.PERSON_URL}/${reserved.object}`, { method: "POST" })).ok);

assert.equal((await call("preview_undo", { task })).items?.[0].outcome, "conflict");
const undone = await call("undo_task", { task, reason: "The delivery could not be booked." });
assert.equal(undone.state, "partial");
assert.equal(undone.items?.[0].undo, "conflict");
assert.match(undone.next, /stop and tell the user/);
console.log(undone.items?.[0].handoff);
await client.close();
