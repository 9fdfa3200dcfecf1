import { join } from "node:path";
import type { AgentAdapter } from "../../agents/adapter.js";
import type { Launch } from "../../agents/launcher.js";
import { quoteCommand } from "../../util/text.js";
import { writeInside } from "../files.js";

/** Joins a launch's commands into one, so that a conversation of several messages is recorded as one run. */
export function chain(
  { commands, adapter }: Launch,
  scratch: string,
): { command: string[]; agent: AgentAdapter } {
  function scriptOf(lines: string[][]): string[] {
    writeInside(scratch, "messages.sh", `set -e\n${lines.map(quoteCommand).join("\n")}\n`);
    return ["/bin/sh", join(scratch, "messages.sh")];
  }
  const [first = []] = commands;
  if (commands.length === 1) return { command: first, agent: adapter };
  if (adapter.isUnknown) return { command: scriptOf(commands), agent: adapter };

  const lastWords = new Set(commands.map((command) => command.at(-1)));
  const agent: AgentAdapter = {
    ...adapter,
    prepare(context) {
      const prepared = commands.map((command) => adapter.prepare({ ...context, command }));
      return { ...context, ...prepared.at(-1), command: scriptOf(prepared.map(({ command }) => command)) };
    },
    isAgentProgram: (program) =>
      lastWords.has(program.argv.at(-1)) || adapter.isAgentProgram?.(program) === true,
  };
  return { command: first, agent };
}
