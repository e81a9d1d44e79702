// A LangGraph agent, working in a task of the guard.
import type { ToolMessage } from "@langchain/core/messages";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { scriptedModel } from "./scripted/langgraph.ts";
import { inTask } from "./task.ts";

// Put your model here.
const model = scriptedModel();

// Any of these variables would send each run to LangSmith, with the records that its tools returned.
for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]) delete process.env[name];

const outcome = await inTask(["inventory_reserve", "inventory_email", "inventory_get_*"], async ({ url, headers, onResult }) => {
  // The guard's descriptions and results name its tools, so they keep their names.
  const adapter = new MCPAdapter({ servers: { guard: { url, headers } }, prefixToolNameWithServerName: false });
  try {
    const tools = await adapter.listTools();
    const agent = new StateGraph(MessagesAnnotation)
      .addNode("model", async ({ messages }) => ({ messages: [await model.bindTools(tools).invoke(messages)] }))
      .addNode("tools", async (state) => {
        const update: { messages: ToolMessage[] } = await new ToolNode(tools).invoke(state);
        // The adapter's `afterToolCall` hook would miss the results that have `isError`, such as an undone write.
        for (const { text } of update.messages) if (text.startsWith("{")) onResult(JSON.parse(text));
        return update;
      })
      .addEdge(START, "model")
      .addConditionalEdges("model", toolsCondition, ["tools", END])
      .addEdge("tools", "model")
      .compile();
    const { messages } = await agent.invoke({ messages: "Reserve two units, check the reservation and email the customer." });
    return messages.at(-1)?.text;
  } finally {
    await adapter.close();
  }
});

console.log(`${outcome.value}\n${outcome.task} is ${outcome.state}. ${outcome.next}`);
