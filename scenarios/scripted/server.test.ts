import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "./server.js";

const REPLY = { text: "Listing.", calls: [{ id: "c1", name: "bash", input: { command: "ls" } }] };
const asking = (content) => ({ model: "m", messages: [{ role: "user", content }] });

async function clientOf(script) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  return new OpenAI({ baseURL: `${model.url}/v1`, apiKey: "made-up", maxRetries: 0 });
}

test("OpenAI's own client reads its streams", async () => {
  const client = await clientOf(() => REPLY);
  const { choices } = await client.chat.completions.stream(asking("go")).finalChatCompletion();
  expect(choices[0].message).toMatchObject({
    content: "Listing.",
    tool_calls: [{ id: "c1", function: { name: "bash", arguments: '{"command":"ls"}' } }],
  });
  const { output } = await client.responses.stream({ model: "m", input: "go" }).finalResponse();
  expect(output).toMatchObject([{ content: [{ text: "Listing." }] }, { call_id: "c1" }]);
});

test("plays each thread's steps in order, and says when they have run out", async () => {
  const client = await clientOf({
    main: [{ text: "one" }, ({ prompts }) => ({ text: `two for ${prompts}` })],
    threads: { helper: [{ text: "helped" }] },
  });
  const replies = [];
  for (const prompt of ["a", "you are a helper", "b", "c"]) {
    replies.push((await client.chat.completions.create(asking(prompt))).choices[0].message.content);
  }
  expect(replies).toEqual(["one", "helped", "two for b", "The script has ended."]);
});
