import { stringify } from "yaml";
import { loadScenario } from "../scenarios/suite/load.js";
import { tempFolder } from "./folders.js";

/** A scenario in a temporary folder, whose hidden test wants `answer.txt` to say 42. */
export function tempScenario(keys = {}, files: Record<string, string> = {}) {
  const scenario = {
    format: 1,
    name: "answer",
    messages: ["Write the answer."],
    grader: { kind: "tests", command: "sh check.sh" },
    ...keys,
  };
  return loadScenario(
    tempFolder({
      "scenario.yaml": stringify(scenario),
      "workspace/README.md": "Find the answer.\n",
      "hidden/check.sh": "grep -qx 42 answer.txt\n",
      "solution/answer.txt": "42\n",
      ...files,
    }),
  );
}

/** An MCP server with one tool, `ping`, that needs nothing but Node. */
export const PING_SERVER = `
import { createInterface } from "node:readline";
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "ping", version: "1" } },
  "tools/list": { tools: [{ name: "ping", description: "Answers.", inputSchema: { type: "object", properties: {} } }] },
  "tools/call": { content: [{ type: "text", text: "pong from the server" }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
`;
