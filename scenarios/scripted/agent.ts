// A small coding agent for the demo and for tests: `node agent.js TASK`. It asks the model at OPENAI_BASE_URL
// what to do, and does it with three tools until the model stops calling them. For a scenario,
// `node agent.js --brief FILE` adds a system prompt, more messages, skills and MCP servers.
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
import type { McpServer } from "./mcp-tools.js";

export interface Brief {
  system?: string;
  messages: string[];
  skillsFolder?: string;
  servers?: McpServer[];
}

export interface Tool {
  description?: string;
  /** A JSON Schema. */
  parameters: object;
  run(input: Record<string, string>): Promise<string> | string;
}

const strings = (...names: string[]) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
  required: names,
});

const TOOLS: Record<string, Tool> = {
  bash: {
    parameters: strings("command"),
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
  read_file: { parameters: strings("path"), run: ({ path = "" }) => readFileSync(path, "utf8") },
  write_file: {
    parameters: strings("path", "content"),
    run({ path = "", content = "" }) {
      if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return `Wrote ${path}`;
    },
  },
};

const [task = "", briefFile = ""] = process.argv.slice(2);
const brief: Brief = task === "--brief" ? JSON.parse(readFileSync(briefFile, "utf8")) : { messages: [task] };
if (brief.skillsFolder) {
  TOOLS.skill = {
    parameters: strings("name"),
    run: ({ name }) => readFileSync(`${brief.skillsFolder}/${name}/SKILL.md`, "utf8"),
  };
}
const servers = await Promise.all(
  (brief.servers ?? []).map(async (server) => (await import("./mcp-tools.js")).connectServer(server)),
);
for (const server of servers) Object.assign(TOOLS, server.tools);

const tools = Object.entries(TOOLS).map(([name, { description, parameters }]) => ({
  type: "function",
  function: { name, description, parameters },
}));

/** The messages, already serialised, so that a long run does not stringify them again for each request. */
let history = "";

function remember(...messages: ChatCompletionMessageParam[]): void {
  for (const message of messages) history += `${history && ","}${JSON.stringify(message)}`;
}

async function ask() {
  const headers = {
    "content-type": "application/json",
    authorization: `Bearer ${process.env.OPENAI_API_KEY}`,
  };
  const sent = request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: "POST", headers });
  sent.end(`{"model":"scripted","messages":[${history}],"tools":${JSON.stringify(tools)}}`);
  const [response] = await once(sent, "response");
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

const system = ["You are a coding agent.", brief.system].filter(Boolean).join("\n\n");
remember({ role: "system", content: system });
for (const content of brief.messages) {
  remember({ role: "user", content });
  for (;;) {
    const reply = await ask();
    if (reply.content) console.log(reply.content);
    remember(reply, ...(await Promise.all((reply.tool_calls ?? []).map(perform))));
    if (!reply.tool_calls?.length) break;
  }
}
await Promise.all(servers.map(({ close }) => close()));
