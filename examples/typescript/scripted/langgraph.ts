// The script as a chat model of LangChain.
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import type { StructuredToolInterface } from "@langchain/core/tools";
import { convertToOpenAIFunction } from "@langchain/core/utils/function_calling";
import { nextTurn } from "./script.ts";

export function scriptedModel() {
  return {
    bindTools: (tools: StructuredToolInterface[]) =>
      RunnableLambda.from((messages: BaseMessage[]) => {
        const turn = nextTurn({
          tools: tools.map((tool) => convertToOpenAIFunction(tool)),
          results: messages.filter(ToolMessage.isInstance).map((result) => result.text),
        });
        return new AIMessage("text" in turn ? turn.text : { content: "", tool_calls: [{ id: turn.id, name: turn.tool, args: turn.args }] });
      }),
  };
}
