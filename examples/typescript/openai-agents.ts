// An agent of the OpenAI Agents SDK, working in a task of the guard.
import { Agent, MCPServerStreamableHttp, type Model, run, setTracingDisabled } from "@openai/agents";
import { scriptedModel } from "./scripted/openai-agents.ts";
import { inTask } from "./task.ts";

// Put your model here.
const model: Model | string = scriptedModel();

// By default the SDK sends each run to OpenAI, with the records that its tools returned.
setTracingDisabled(true);

const outcome = await inTask(["inventory_reserve", "inventory_email", "inventory_get_*"], async ({ url, headers, onResult }) => {
  const guard = new MCPServerStreamableHttp({
    name: "guard",
    url,
    requestInit: { headers },
    customDataExtractor: ({ structuredContent }) => onResult(structuredContent),
  });
  await guard.connect();
  try {
    const agent = new Agent({ name: "Sales", model, mcpServers: [guard], mcpConfig: { convertSchemasToStrict: true } });
    const { finalOutput } = await run(agent, "Reserve two units, check the reservation and email the customer.");
    return finalOutput;
  } finally {
    await guard.close();
  }
});

console.log(`${outcome.value}\n${outcome.task} is ${outcome.state}. ${outcome.next}`);
