// A small coding agent for the demo and for tests: `node agent.js TASK`. It asks the model at OPENAI_BASE_URL
// what to do, and does it with three tools until the model stops calling them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname } from "node:path";
import { json, text } from "node:stream/consumers";
import type {
  ChatCompletion,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
} from "openai/resources";

interface Tool {
  parameters: string[];
  run(input: Record<string, string>): Promise<string> | string;
}

const TOOLS: Record<string, Tool> = {
  bash: {
    parameters: ["command"],
    async run({ command = "" }) {
      const child = spawn("sh", ["-c", command], { stdio: ["ignore", "pipe", "pipe"] });
      const [output, errors, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "exit"),
      ]);
      return `Exit code: ${code}\n${output}${errors}`;
    },
  },
  read_file: { parameters: ["path"], run: ({ path = "" }) => readFileSync(path, "utf8") },
  write_file: {
    parameters: ["path", "content"],
    run({ path = "", content = "" }) {
      if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return `Wrote ${path}`;
    },
  },
};

const tools = Object.entries(TOOLS).map(([name, { parameters }]) => {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: "string" }]));
  return {
    type: "function",
    function: { name, parameters: { type: "object", properties, required: parameters } },
  };
});

async function ask(messages: ChatCompletionMessageParam[]) {
  const headers = {
    "content-type": "application/json",
    authorization: `Bearer ${process.env.OPENAI_API_KEY}`,
  };
  const sent = request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: "POST", headers });
  const [response] = await once(sent.end(JSON.stringify({ model: "scripted", messages, tools })), "response");
  const reply = ((await json(response)) as Partial<ChatCompletion>).choices?.[0]?.message;
  if (!reply) throw new Error(`The model answered with status ${response.statusCode}`);
  return reply;
}

async function perform(call: ChatCompletionMessageToolCall): Promise<ChatCompletionMessageParam> {
  let content: string;
  try {
    const tool = call.type === "function" && TOOLS[call.function.name];
    content = tool ? await tool.run(JSON.parse(call.function.arguments)) : "Error: no such tool";
  } catch (error) {
    content = String(error);
  }
  return { role: "tool", tool_call_id: call.id, content };
}

const messages: ChatCompletionMessageParam[] = [
  { role: "system", content: "You are a coding agent." },
  { role: "user", content: process.argv[2] ?? "" },
];
for (;;) {
  const reply = await ask(messages);
  if (reply.content) console.log(reply.content);
  if (!reply.tool_calls?.length) break;
  messages.push(reply, ...(await Promise.all(reply.tool_calls.map(perform))));
}
