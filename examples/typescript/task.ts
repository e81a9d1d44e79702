// The host's side of a task, for any framework: it names the task, undoes it on an exception and completes it on success.
import { randomUUID } from "node:crypto";

const { GUARD_URL, GUARD_TOKEN } = process.env;
if (!GUARD_URL || !GUARD_TOKEN) throw new Error("Set GUARD_URL and GUARD_TOKEN.");
const authorization = { Authorization: `Bearer ${GUARD_TOKEN}` };

/** What an MCP client needs to reach the guard. Give `onResult` the JSON of each tool's result, errors too. */
export type Connection = { url: string; headers: Record<string, string>; onResult: (result: unknown) => undefined };

type ToolResult = { undone?: boolean };

/**
 * `completed`: the writes stand, and the held ones were sent.
 * `completing`: the guard is still sending the held writes, or one failed and a person has it.
 * `waiting`: an approval is open or a write is unsettled. Nothing held was sent: call `complete` again later.
 * `compensated`: every write had been undone, by the model or a person, so none stands.
 */
export type Outcome = { task: string; state: "completed" | "completing" | "waiting" | "compensated"; next: string };

/** The task's writes may still stand. `cause` is the exception for which they were to be undone. */
export class NotUndoneError extends Error {}

/** Runs `work` as a new task. The model gets only the tools that match `tools`, so it cannot end the task itself. */
export async function inTask<T>(tools: string[], work: (guard: Connection) => Promise<T>): Promise<Outcome & { value: T }> {
  const task = `T-${randomUUID()}`;
  const headers = { ...authorization, "Guard-Task": task, "Guard-Tools": tools.join(",") };
  const results: ToolResult[] = [];
  const onResult = (result: unknown) => void results.push((result ?? {}) as ToolResult);
  let value: T;
  try {
    value = await work({ url: `${GUARD_URL}/mcp`, headers, onResult });
    // The repeat of a write that has since been taken back is still `succeeded`.
    const undone = results.find((result) => result.undone);
    if (undone) throw new Error(`A write has been undone: ${JSON.stringify(undone)}`);
  } catch (cause) {
    await undo(task).catch((failure: Error) => {
      throw new NotUndoneError(`Task ${task} is not undone: ${failure.message}`, { cause });
    });
    throw cause;
  }
  return { ...(await complete(task)), value };
}

/** Declares that the task's work stands, which sends its held writes. A repeat sends nothing twice. */
export async function complete(task: string): Promise<Outcome> {
  const { state, completing, code, empty, next = "", detail = "" } = await post(task, "completion");
  if (empty) return { task, state: "completed", next: "Nothing was written." };
  if (code === "task_unsettled") return { task, state: "waiting", next: detail };
  // The same refusal comes while an undo is under way or with a person, when writes may still stand.
  if (code === "task_compensating" && (await stateOf(task)) === "compensated") return { task, state: "compensated", next: "Every write was undone." };
  if (state === "completed") return { task, state, next };
  if (completing) return { task, state: "completing", next };
  throw new Error(`Task ${task} is not completed: ${state ?? code}. ${next || detail}`);
}

async function undo(task: string): Promise<void> {
  // The reason is stored and shown to people. An exception's text may hold a secret, so it stays out.
  const { state, code, empty, next, detail } = await post(task, "compensation", { reason: "The agent's run failed." });
  // Nothing was ever recorded. A plain `not_found` may be a task that your grants no longer cover.
  if (empty) return;
  if (state !== "compensated") throw new Error(`${state ?? code}. ${next ?? detail}`);
}

/** A task, or a refusal with `code` and `detail`. */
type Answer = { state?: string; completing?: boolean; next?: string; code?: string; empty?: boolean; detail?: string };

async function stateOf(task: string): Promise<string | undefined> {
  const response = await fetch(`${GUARD_URL}/v1/tasks/${encodeURIComponent(task)}`, { headers: authorization, signal: AbortSignal.timeout(30_000) });
  return ((await response.json()) as Answer).state;
}

async function post(task: string, what: "completion" | "compensation", body?: object): Promise<Answer> {
  const response = await fetch(`${GUARD_URL}/v1/tasks/${encodeURIComponent(task)}/${what}`, {
    method: "POST",
    headers: { ...authorization, "Content-Type": "application/json", "Idempotency-Key": `${what}-${task}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (response.status >= 500) throw new Error(`The ${what} of ${task} got ${response.status}. ${await response.text()}`);
  return (await response.json()) as Answer;
}
