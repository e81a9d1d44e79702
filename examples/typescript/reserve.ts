// Reserves stock through the guard's MCP tools, then undoes the reservation.
import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

type Result = { state?: string; object?: string; next: string };

const client = new Client({ name: "example", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
await client.connect(
  new StreamableHTTPClientTransport(new URL(`${process.env.GUARD_URL}/mcp`), {
    requestInit: { headers: { Authorization: `Bearer ${process.env.GUARD_TOKEN}` } },
  }),
);

async function call(name: string, args: Record<string, unknown>): Promise<Result> {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(JSON.stringify(result.structuredContent));
  return result.structuredContent as Result;
}

const task = `T-${randomUUID()}`;

// A repeat of this call is the same write.
const action = await call("inventory_reserve", { task, input: { qty: 2 } });
if (action.state !== "succeeded") throw new Error(action.next);
console.log("reserved", action.object);

const undone = await call("undo_task", { task, reason: "The delivery could not be booked." });
console.log(`${undone.state}: ${undone.next}`);
await client.close();
