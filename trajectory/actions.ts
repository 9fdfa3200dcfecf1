import type { ToolCall } from "./conversation.js";
import { quoteCommand } from "./text.js";

const SHELL_TOOLS =
  /^(bash|shell|shell_command|exec_command|local_shell|run_shell_command|execute_bash|terminal)$/i;
const PATH_ARGUMENTS = ["file_path", "path", "notebook_path", "absolute_path", "dir_path", "filename"];

export function argumentsOf(call: Pick<ToolCall, "input">): Record<string, unknown> {
  return typeof call.input === "object" && call.input !== null ? (call.input as Record<string, unknown>) : {};
}

/** The shell command that a call asks for, whatever the agent names its shell tool. */
export function commandOf(call: Pick<ToolCall, "name" | "input">): string | undefined {
  if (!SHELL_TOOLS.test(call.name)) return undefined;
  const { command, cmd } = argumentsOf(call);
  const value = command ?? cmd ?? call.input;
  if (!Array.isArray(value)) return typeof value === "string" ? value : undefined;
  const argv = value.map(String);
  return argv.length === 3 && /^-\w*c$/.test(argv[1] ?? "") ? argv[2] : quoteCommand(argv);
}

/** The paths that a file tool names, as the model wrote them. */
export function pathsOf(call: Pick<ToolCall, "name" | "input">): string[] {
  const input = argumentsOf(call);
  return PATH_ARGUMENTS.map((key) => input[key]).filter((value) => typeof value === "string");
}
