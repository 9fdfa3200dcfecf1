import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Tool } from "./agent.js";

export interface McpServer {
  name: string;
  command?: string[];
  env?: Record<string, string>;
  url?: string;
}

/** Connects to a server and offers each of its tools as `mcp__SERVER__TOOL`. */
export async function connectServer({ name, command: [command = "", ...args] = [], env, url }: McpServer) {
  const client = new Client({ name: "proctor-small-agent", version: "1" });
  await client.connect(
    url ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command, args, env }),
  );
  const tools = (await client.listTools()).tools.map((tool): [string, Tool] => [
    `mcp__${name}__${tool.name}`,
    {
      description: tool.description,
      parameters: tool.inputSchema,
      run: async (input) =>
        JSON.stringify((await client.callTool({ name: tool.name, arguments: input })).content),
    },
  ]);
  return { tools: Object.fromEntries(tools), close: () => client.close() };
}
