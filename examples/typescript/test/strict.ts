// Not an example: the tests run this to see the guard's tools as a strict model of the OpenAI Agents SDK does.
// It fails unless every tool converts, makes the calls in its argument, and prints the tools' names and the results.
import assert from "node:assert/strict";
import { getAllMcpTools, MCPServerStreamableHttp, RunContext, setTracingDisabled } from "@openai/agents";

type Json = Record<string, unknown>;
type Schema = { properties?: Record<string, Schema>; anyOf?: Schema[] };
/** The SDK drops the nulls that its conversion asked for. `direct` sends them on, as other hosts do. */
type Call = { tool: string; args: Json; direct?: boolean };

/** Adds a null for each property that `value` leaves out, since a strict model must name them all. */
function withNulls(schema: Schema, value: unknown): unknown {
  const properties = schema.properties ?? schema.anyOf?.find((choice) => choice.properties)?.properties;
  if (!properties || value === undefined) return value ?? null;
  const given = value as Json;
  return { ...given, ...Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, withNulls(inner, given[name])])) };
}

setTracingDisabled(true);
const { GUARD_URL, GUARD_TOKEN, GUARD_TASK } = process.env;
const headers = { Authorization: `Bearer ${GUARD_TOKEN}`, ...(GUARD_TASK && { "Guard-Task": GUARD_TASK }) };
const guard = new MCPServerStreamableHttp({ url: `${GUARD_URL}/mcp`, requestInit: { headers }, clientSessionTimeoutSeconds: 60 });
await guard.connect();
try {
  const tools = (await getAllMcpTools({ mcpServers: [guard], convertSchemasToStrict: true })).filter((tool) => tool.type === "function");
  // The SDK only logs a failed conversion, and goes on with a tool that is not strict.
  assert.deepEqual(tools.filter((tool) => !tool.strict).map((tool) => tool.name), []);

  const results: unknown[] = [];
  for (const call of JSON.parse(process.argv[2] ?? "[]") as Call[]) {
    const tool = tools.find(({ name }) => name === call.tool);
    assert(tool, `there is no tool ${call.tool}`);
    const args = withNulls(tool.parameters as Schema, call.args) as Json;
    const output = call.direct ? (await guard.callTool(call.tool, args))[0] : await tool.invoke(new RunContext(), JSON.stringify(args));
    assert(typeof output === "object", `${call.tool}: ${output}`);
    results.push({ sent: JSON.stringify(args), ...JSON.parse((output as { text: string }).text) });
  }
  console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
} finally {
  await guard.close();
}
