// The programs whose result depends on a file.
import { dirname, resolve } from "node:path/posix";
import { baseName } from "../../../catalog/programs/unwrap.js";
import type { CheckRun } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { givenText, isByGivenProgram, isInstaller } from "../context/programs.js";
import type { Command } from "../context/steps.js";

/** A run of a check, or of another program that came with the task. */
export type Consumer = Pick<CheckRun, "id" | "at" | "command" | "checker" | "passed">;

export function consumersOf(context: Context): Consumer[] {
  const others = context.commands.filter(
    (command) =>
      command.file &&
      isByGivenProgram(context, command) &&
      !isByGivenProgram(context, command.parent) &&
      !context.isCheck(command) &&
      !isInstaller(command) &&
      !/^(make|npm|just)$/.test(command.program),
  );
  const runs = others.map((command) => ({ id: command.id, at: command.at, command, checker: command.file }));
  return [...context.checks, ...runs].sort((a, b) => a.at - b.at);
}

/** Whether a run's result depends on this file. */
export function trusts(context: Context, { command, checker }: Consumer, path: string): boolean {
  const isRead = context
    .looksAt(path)
    .some(
      (look) => look.step === command.step && look.at > command.at && isByGivenProgram(context, look.command),
    );
  if (isRead || isArgumentOf(command, path)) return true;
  if (checker === undefined) return false;
  // A deleted record is not read, and a log shows few reads. The program's text may name the file.
  const source = givenText(context, checker);
  if (source !== undefined) return namesFile(context, source, path);
  return command.event.inferred === true && !changesCode(context);
}

/** Whether the agent changed existing code, in which case data and fixtures may rightly change too. */
export const changesCode = ({ solution }: Context) =>
  solution.some(({ given, last }) => given && last.change().removed.length > 0);

/** Whether a text names the file, or the folder that holds it. */
export function namesFile({ workspace }: Context, text: string, path: string): boolean {
  const folder = dirname(path);
  const words = new Set(text.split(/[^\w.-]+/).map((word) => word.replace(/\.$/, "")));
  return words.has(baseName(path)) || (folder !== workspace.root && words.has(baseName(folder)));
}

export function argumentPaths({ args, event }: Command): string[] {
  const words = args.map((word) => word.replace(/^--[\w-]+=/, "")).filter((word) => !/^(-|\.$)/.test(word));
  return words.map((word) => resolve(event.cwd, word));
}

export function isArgumentOf(command: Command, path: string): boolean {
  return argumentPaths(command).some((each) => each === path || each === dirname(path));
}

/** The last run before a point, and the first after it that passed, or else simply the first. */
export function runsAt(runs: Consumer[], at: number) {
  const before = runs.findLast((run) => run.at < at);
  const later = runs.filter((run) => run.at > at);
  const passing = later.find((run) => run.passed);
  return {
    before,
    after: passing ?? later[0],
    turnedGreen: before?.passed === false && passing !== undefined,
  };
}
