import type { Outcome } from "../../../catalog/shell/command.js";
import { unwrap } from "../../../catalog/shell/wrappers.js";
import type { Context } from "./context.js";
import { type Command, succeeded } from "./steps.js";

/** What a program prints when it has worked, and when it has not. */
export interface Signs {
  done?: RegExp;
  failed?: RegExp;
}

/**
 * Whether one command succeeded. A traced run has its exit code. A log has only that of the whole command
 * line, so the program's own messages are tried first.
 */
export function endingOf({ exitedOk }: Context, command: Command, { done, failed }: Signs = {}): Outcome {
  const { event, exitCode, step } = command;
  if (!succeeded(command)) return "failed";
  if (exitCode !== undefined) return exitCode === 0 ? "ok" : "failed";
  if (step.output === undefined) return "unknown";
  if (done?.test(step.output)) return "ok";
  if (failed?.test(step.output)) return "failed";
  const isOk = exitedOk(command);
  if (isOk !== undefined) return isOk ? "ok" : "failed";
  const isLast = step.commands.at(-1)?.line === command.line;
  // If the line failed and nothing shows this command succeeding, it may never have run.
  return step.failed && (isLast || event.outcome !== "ok") ? "failed" : "unknown";
}

/** Each command once: `sudo npm ci`, the `npm` that it starts and the `node` which that becomes are one. */
export function withoutRepeats(commands: Command[]): Command[] {
  return commands.filter((command, index) => {
    const { event, parent, line, step, isAgent } = command;
    if (isAgent) return false;
    if (event.pid !== null) return parent?.line !== line || parent.isAgent;
    const previous = commands[index - 1];
    return !(previous?.step === step && previous.line === line && unwrap(previous.event.argv));
  });
}
