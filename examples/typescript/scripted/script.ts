// What the stand-in for a model does, in any framework. It needs no key and no network.
//   FAIL=early      fails before its first call
//   FAIL=late       fails after its last call
//   FAIL=loop       never stops calling tools
//   TRANSCRIPT=FILE keeps what it was last given, as JSON
import { writeFileSync } from "node:fs";

/** What a framework gave the model: the tools, and the text of each result so far. */
export type Given = {
  tools: { name: string; description?: string; parameters: unknown; strict?: boolean }[];
  results: string[];
  traced?: boolean;
};

export type Turn = { id: string; tool: string; args: Record<string, unknown> } | { text: string };

/** Reserves, reads the reservation back, and emails what it read. */
export function nextTurn(given: Given): Turn {
  const { FAIL, TRANSCRIPT } = process.env;
  if (TRANSCRIPT) writeFileSync(TRANSCRIPT, JSON.stringify(given));
  const step = given.results.length;
  if ((FAIL === "early" && step === 0) || (FAIL === "late" && step === 3)) throw new Error("The run broke down.");

  const results = given.results.map((text) => JSON.parse(text));
  const refusal = results.find((result) => result.error);
  if (refusal) throw new Error(`The script has no answer to ${JSON.stringify(refusal)}`);
  const [reserved, read] = results;
  const call = (tool: string, args: Record<string, unknown>) => ({ id: `call-${step}`, tool, args });

  if (step === 0) return call("inventory_reserve", { input: { qty: 2 } });
  if (reserved.state === "held") return { text: "The reservation waits for approval." };
  if (step === 2) return call("inventory_email", { input: { message: `${read.fields.qty} units are ${read.fields.state} as ${reserved.object}.` } });
  if (step === 1 || FAIL === "loop") return call("inventory_get_reservation", { id: reserved.object });
  return { text: `I reserved ${reserved.object} and wrote to the customer.` };
}
