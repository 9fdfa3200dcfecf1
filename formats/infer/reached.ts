// Which commands of an `&&` chain ran. A log has one exit code for the whole line, so its output must tell.
import { COMMITTED, GIT_ERROR } from "../../catalog/programs/git.js";
import { readingsOf } from "../../catalog/programs/unwrap.js";
import { totalsIn } from "../../catalog/runner-output.js";
import { runnerOf } from "../../catalog/runners.js";
import type { ShellCommand } from "../../catalog/shell/command.js";
import { groupBy } from "../../util/collections.js";
import { escapeRegExp } from "../../util/text.js";

/** Programs that always print an error starting with their name when they fail, such as `rm: …`. */
export const COMPLAINING = /^(rm|rmdir|mv|cp|ln|mkdir|touch|chmod|sed|tee|cat|ls|head|tail)$/;
/** Git commands that always print `fatal:` or `error:` when they fail. */
const COMPLAINING_GIT = /^git (add|rm|mv|checkout|switch|restore|reset|fetch|push|status|log|branch|tag)$/;
const PUSH_REPORT = /^To \S+$|^Everything up-to-date|^error: failed to push/m;

const readingOf = (command: ShellCommand) => readingsOf(command).at(-1)?.argv ?? [];
const verbOf = (command: ShellCommand) => readingOf(command).slice(0, 2).join(" ");
const isSilenced = ({ redirects }: ShellCommand) => redirects.some(({ descriptor }) => descriptor === 2);

/** Marks as certain the commands that the output shows to have run. */
export function markReached(commands: ShellCommand[], output: string): void {
  if (commands.every(({ certain }) => certain)) return;
  const shown = new Set<ShellCommand>();
  // What one of two test runs or commits printed proves nothing of the other.
  for (const [sign, [only, ...others]] of groupBy(commands, (command) => signOf(command, output)))
    if (sign && only && others.length === 0) shown.add(only);
  for (const [at, command] of [...commands.entries()].reverse()) {
    if (!shown.has(command)) continue;
    command.certain = true;
    const previous = commands[at - 1];
    if (command.condition === "success" && previous?.condition === "success") shown.add(previous);
  }
  for (const [at, command] of commands.entries()) {
    const previous = commands[at - 1];
    if (command.certain || command.condition !== "success" || !previous?.certain) continue;
    const hasCommitted = shown.has(previous) && verbOf(previous) === "git commit";
    command.certain = command.pipedFrom === previous || hasCommitted || isQuiet(previous, output);
  }
}

/** Names the message in the output that only a command of this kind prints, if there is one. */
function signOf(command: ShellCommand, output: string): string | undefined {
  const verb = verbOf(command);
  if (verb === "git commit") return COMMITTED.test(output) ? verb : undefined;
  if (verb === "git push") return PUSH_REPORT.test(output) ? verb : undefined;
  const { task, kinds = [] } = runnerOf(readingOf(command)) ?? {};
  // npm announces a task as `> app@1.0.0 test`, and mise as `[test]`.
  if (task && new RegExp(`^(> (\\S+ )?|\\[)${escapeRegExp(task)}(\\]| |$)`, "m").test(output))
    return `task ${task}`;
  return kinds.includes("test") && totalsIn(output).length > 0 ? "tests" : undefined;
}

/** Whether a command would have said so if it had failed, and did not. */
function isQuiet(command: ShellCommand, output: string): boolean {
  if (isSilenced(command)) return false;
  if (COMPLAINING_GIT.test(verbOf(command)))
    return !GIT_ERROR.test(output) && !/^The following paths/m.test(output);
  return COMPLAINING.test(command.program) && !output.includes(`${command.program}:`);
}

/** Whether the last command never ran. If `check && rm x` failed and `rm` printed no error, `check` failed. */
export function stoppedBefore(last: ShellCommand, exitCode?: number, output = ""): boolean {
  if (!exitCode || last.certain || last.condition !== "success" || last.pipedFrom) return false;
  return COMPLAINING.test(last.program) && isQuiet(last, output);
}
