import type { ToolCall } from "../../trajectory/conversation.js";
import { fields, string } from "../../util/json.js";
import { displayPath } from "../../util/paths.js";
import { commandOf, pathsOf } from "./actions.js";

/**
 * A call for people: its command after `prompt`, or else the tool and what it is aimed at. The text is as
 * recorded, so it may be long and is not yet safe to print.
 *
 * @example
 * describeCall(call, "/repo", "$ "); // "$ npm test", "Read src/a.ts", "Grep TODO src"
 */
export function describeCall(call: Pick<ToolCall, "name" | "input">, workspace: string, prompt = ""): string {
  const command = commandOf(call);
  if (command !== undefined) return prompt + command;
  const { pattern, url, query, description } = fields(call.input);
  const subject = string(pattern ?? url ?? query ?? description);
  const paths = pathsOf(call).map((path) => displayPath(workspace, path));
  const aim = [subject, ...paths].filter(Boolean).join(" ");
  return `${call.name} ${aim || JSON.stringify(call.input ?? {})}`;
}

/** The name that a call gives to the sub-agent it starts. The text is as recorded, and not safe to print. */
export function subAgentName(call: Pick<ToolCall, "input">): string | undefined {
  const { name, description, task_name, subagent_type } = fields(call.input);
  return [name, description, task_name, subagent_type].map(string).find(Boolean);
}
