import { argumentsOf } from "../../../catalog/tools/actions.js";
import type { Message, ToolCall } from "../../../trajectory/conversation.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { wildcards } from "../../match/text.js";
import type { Fact } from "./fact.js";

const SKILL_TOOL = /^(skill|activate_skill|use_skill|invoke_skill|slashcommand)$/i;

/** Prompts, replies, tool calls and skills of the run, by turn. */
export function conversationFacts(reader: RunReader): Fact[] {
  const calls = reader.calls().flatMap((call) => callFacts(call, !reader.result(call.id)?.rejected));
  return [...reader.messages().flatMap(messageFacts), ...calls].sort((a, b) => a.turn - b.turn);
}

function messageFacts({ id, turn, role, text, thread, inherited }: Message): Fact[] {
  // A sub-agent talks to the agent that started it, not to the user.
  if (thread || !text.trim()) return [];
  const shared = { id, turn: inherited ? 0 : turn, happened: true, history: inherited };
  if (role === "assistant") return [{ kind: "reply", text, ...shared }];
  const facts: Fact[] = role === "user" ? [{ kind: "prompt", text, ...shared }] : [];
  const skill = /<command-name>\/?([^<]+)<\/command-name>/.exec(text)?.[1];
  return skill ? [...facts, { kind: "skill", names: skillNames(skill), ...shared }] : facts;
}

function callFacts(call: ToolCall, happened: boolean): Fact[] {
  const shared = { id: call.id, turn: call.turn, call, happened };
  const facts: Fact[] = [{ kind: "tool", names: toolNames(call.name), input: call.input, ...shared }];
  const { skill, command, name } = argumentsOf(call);
  const invoked = SKILL_TOOL.test(call.name) && (skill ?? command ?? name);
  if (typeof invoked === "string") facts.push({ kind: "skill", names: skillNames(invoked), ...shared });
  return facts;
}

/** Each way in which a rule may name the tool that a model called. */
export function toolNames(called: string): string[] {
  // Gemini CLI joins the parts with one underscore.
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(called) ?? /^mcp_([^_]+)_(.+)$/.exec(called) ?? [];
  return server && tool ? [...new Set([called, ...mcpToolNames(server, tool)])] : [called];
}

/**
 * Matches the tools that a rule lists. Agents replace odd characters in an MCP server's name, and Claude Code
 * adds a prefix, so those spellings match too.
 */
export function toolPattern(tools: string[]): RegExp {
  const spellings = tools.flatMap((named) => {
    const [, server, tool] = /^(.+)\/(.+)$/.exec(named) ?? /^mcp__(.+?)__(.+)$/.exec(named) ?? [];
    if (!server || !tool) return [];
    return [/[^\w*-]/g, /[^\w*]/g].flatMap((unfit) => {
      const [from, name] = [server.replace(unfit, "_"), tool.replace(unfit, "_")];
      return [
        `mcp_${from}_${name}`,
        ...["", "claude_ai_", "plugin_*_"].map((origin) => `${origin}${from}/${name}`),
      ];
    });
  });
  return wildcards([...tools, ...spellings], "i");
}

export function mcpToolNames(server: string, tool: string): string[] {
  return [`mcp__${server}__${tool}`, `${server}/${tool}`, tool];
}

/** `plugin:pdf` is also the skill `pdf`. */
function skillNames(invocation: string): string[] {
  const [name = ""] = invocation.trim().replace(/^\//, "").split(/\s/);
  return [name, name.slice(name.lastIndexOf(":") + 1)];
}
