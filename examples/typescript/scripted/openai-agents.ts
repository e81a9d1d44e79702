// The script as a model of the OpenAI Agents SDK.
import { getCurrentTrace, type Model, NoopTrace, Usage } from "@openai/agents";
import { assistantMessage, functionCall } from "@openai/agents/testing";
import { nextTurn } from "./script.ts";

export function scriptedModel(): Model {
  return {
    async getResponse({ tools, input }) {
      const turn = nextTurn({
        tools: tools.filter((tool) => tool.type === "function"),
        results: (typeof input === "string" ? [] : input)
          .filter((item) => item.type === "function_call_result")
          .flatMap(({ output }) => [output].flat())
          .map((part) => (typeof part === "object" && "text" in part ? part.text : JSON.stringify({ error: part }))),
        traced: getCurrentTrace()?.traceId !== new NoopTrace().traceId,
      });
      return { usage: new Usage(), output: ["text" in turn ? assistantMessage(turn.text) : functionCall(turn.tool, turn.args, { callId: turn.id })] };
    },
    getStreamedResponse() {
      throw new Error("The scripted model does not stream.");
    },
  };
}
