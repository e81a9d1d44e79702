// An agent of the Vercel AI SDK, working in a task of the guard.
import { type CallToolResult, createMCPClient } from "@ai-sdk/mcp";
import { generateText, isStepCount, type LanguageModel } from "ai";
import { scriptedModel } from "./scripted/vercel-ai.ts";
import { inTask } from "./task.ts";

// Put your model here.
const model: LanguageModel = scriptedModel();

const outcome = await inTask(["inventory_reserve", "inventory_email", "inventory_get_*"], async ({ url, headers, onResult }) => {
  const guard = await createMCPClient({ transport: { type: "http", url, headers } });
  try {
    const result = await generateText({
      model,
      tools: await guard.tools(),
      prompt: "Reserve two units, check the reservation and email the customer.",
      stopWhen: isStepCount(10),
      onStepEnd: ({ toolResults }) => toolResults.forEach(({ output }) => onResult((output as CallToolResult).structuredContent)),
      telemetry: { isEnabled: false },
    });
    // At the step limit the SDK returns as if all were well, and half-done work must not be completed.
    if (result.finishReason !== "stop") throw new Error(`The model did not finish: ${result.finishReason}`);
    return result.text;
  } finally {
    await guard.close();
  }
});

console.log(`${outcome.value}\n${outcome.task} is ${outcome.state}. ${outcome.next}`);
