import type { ShellCommand } from "../../../catalog/shell/command.js";
import { loadShellParser } from "../../../catalog/shell/parse.js";
import { commandOf, sendsKeystrokes } from "../../../catalog/tools/actions.js";
import { fields } from "../../../util/json.js";
import type { Command, Step } from "./steps.js";

/** Commands such as `head` that close a pipe early, which makes the writing program fail. */
const LEAVES_EARLY = /^head\b|^(e?grep|rg) (\S+ )*-\w*[qm]/;

export type Exits = Awaited<ReturnType<typeof exitsOf>>;

/**
 * Works out each command's exit status. A log has one code for a whole line, so its pipes and `&&` are
 * parsed.
 */
export async function exitsOf() {
  const parse = await loadShellParser();
  const lines = new Map<Step, ShellCommand[]>();

  function lineOf(step: Step): ShellCommand[] {
    const { call, exitCode, output } = step;
    const text = (call && commandOf(call)) ?? "";
    // The call returns before the command has ended.
    const isDetached = call && (sendsKeystrokes(call) || fields(call.input).run_in_background === true);
    const line = lines.get(step) ?? parse(text, isDetached ? {} : { exitCode, output }).commands;
    lines.set(step, line);
    return line;
  }

  /** The parsed shell command that matches this exec. Identical commands are matched by position. */
  function typed(command: Command): ShellCommand | undefined {
    const words = command.event.argv.join("\0");
    const place = command.step.commands
      .filter(({ event }) => event.argv.join("\0") === words)
      .indexOf(command);
    return lineOf(command.step).filter(({ argv, wrappers }) =>
      [argv, ...wrappers].some((each) => each.join("\0") === words),
    )[place];
  }

  const readerOf = (command: Command) => {
    const source = typed(command);
    return source && lineOf(command.step).find(({ pipedFrom }) => pipedFrom === source);
  };

  /** Undefined where a pipe, a later command or a signal hides the exit status. */
  function exitedOk(command: Command): boolean | undefined {
    const { exitCode, wasKilled, parent, step, event } = command;
    if (exitCode === 0) return true;
    if (wasKilled) return undefined;
    if (exitCode !== undefined)
      return LEAVES_EARLY.test(readerOf(command)?.argv.join(" ") ?? "") ? undefined : false;
    // A script ends as its last command does.
    if (event.inferred && parent)
      return step.commands.findLast((each) => each.parent === parent) === command
        ? exitedOk(parent)
        : undefined;
    const outcome = typed(command)?.outcome ?? "unknown";
    return outcome === "unknown" ? undefined : outcome === "ok";
  }

  return { parse, exitedOk };
}
