// The script as a model of the Vercel AI SDK.
import { MockLanguageModelV4 } from "ai/test";
import { nextTurn } from "./script.ts";

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

export function scriptedModel(): MockLanguageModelV4 {
  return new MockLanguageModelV4({
    async doGenerate({ tools = [], prompt }) {
      const turn = nextTurn({
        tools: tools.filter((tool) => tool.type === "function").map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
        results: prompt
          .flatMap((message) => (message.role === "tool" ? message.content : []))
          .filter((part) => part.type === "tool-result")
          .map(({ output }) => (output.type === "content" && output.value[0].type === "text" ? output.value[0].text : JSON.stringify({ error: output }))),
      });
      if ("text" in turn) return { content: [{ type: "text", text: turn.text }], finishReason: { unified: "stop", raw: undefined }, usage, warnings: [] };
      return {
        content: [{ type: "tool-call", toolCallId: turn.id, toolName: turn.tool, input: JSON.stringify(turn.args) }],
        finishReason: { unified: "tool-calls", raw: undefined },
        usage,
        warnings: [],
      };
    },
  });
}
