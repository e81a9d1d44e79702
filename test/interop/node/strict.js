// Converts each of the guard's tools as OpenAI's Agents SDK does for strict calling, and prints the schemas by name.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { mcpToFunctionTool } from "../../../examples/typescript/node_modules/@openai/agents-core/dist/index.js";
import { toStrictJsonSchema } from "../../../examples/typescript/node_modules/openai/lib/transform.mjs";

/** @typedef {Parameters<typeof mcpToFunctionTool>} Conversion */

const { GUARD_URL, GUARD_TOKEN, TASK } = process.env;
const headers = { Authorization: `Bearer ${GUARD_TOKEN}`, ...(TASK ? { "Guard-Task": TASK } : {}) };
const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(`${GUARD_URL}/mcp`), { requestInit: { headers } }));

/** @type {Record<string, unknown>} */
const schemas = {};
for (const tool of (await client.listTools()).tools) {
  const converted = mcpToFunctionTool(/** @type {Conversion[0]} */ (tool), /** @type {Conversion[1]} */ ({ name: "guard" }), true);
  assert.ok(converted.strict, `${tool.name} is not strict`);
  toStrictJsonSchema(/** @type {Parameters<typeof toStrictJsonSchema>[0]} */ (structuredClone(tool.inputSchema))); // the API client's own
  schemas[tool.name] = converted.parameters;
}
console.log(JSON.stringify(schemas));
await client.close();
