import type { Outcome, ShellCommand } from "./command.js";

/** The command ran, with this outcome. */
export type Fact = [command: ShellCommand, outcome: Outcome];

/** What is known of a statement's exit status, and what success or failure would prove about its commands. */
export interface Status {
  /** The status, if it is known without an exit code: `true` succeeds, a missing program fails. */
  evident?: "ok" | "failed";
  /**
   * The statement almost never fails, like `cd` or `echo`. If `a && b` fails, `b` is then taken as the cause.
   */
  reliable?: boolean;
  ifOk: Fact[];
  ifFailed: Fact[];
}

export const UNKNOWN_STATUS: Status = { ifOk: [], ifFailed: [] };

const RELIABLE = /^(|cd|pushd|popd|export|unset|set|echo|printf|mkdir|touch|pwd|sleep|source|\.)$/;

export function statusOf(command: ShellCommand, output = ""): Status {
  const { program, stdin } = command;
  if (failedToStart(command, output)) command.notFound = true;
  const facts: Status = { ifOk: [[command, "ok"]], ifFailed: [[command, "failed"]] };
  if (program === "false" || command.notFound) {
    command.outcome = "failed";
    return { ...facts, evident: "failed" };
  }
  if (program === "true" || program === ":") return { ...facts, evident: "ok" };
  const writesGivenText = /^(cat|tee)$/.test(program) && stdin !== undefined;
  return { ...facts, reliable: RELIABLE.test(program) || writesGivenText };
}

function failedToStart({ argv, program }: ShellCommand, output: string): boolean {
  const complaints =
    program === "cd"
      ? [
          `cd: ${argv[1]}: No such file`,
          `can't cd to ${argv[1]}\n`,
          `no such file or directory: ${argv[1]}\n`,
        ]
      : [`: ${argv[0]}: command not found`, `: ${argv[0]}: not found`, `command not found: ${argv[0]}\n`];
  return complaints.some((complaint) => output.includes(complaint));
}

export function negate(status: Status): Status {
  const evident = status.evident && (status.evident === "ok" ? "failed" : "ok");
  return { evident, ifOk: status.ifFailed, ifFailed: status.ifOk };
}

/** The status of `left && right`. */
export function both(left: Status, right: Status): Status {
  const passes = left.reliable || left.evident === "ok";
  return {
    evident: right.evident === "failed" || left.evident === "ok" ? right.evident : undefined,
    reliable: passes && right.reliable,
    ifOk: [...left.ifOk, ...right.ifOk],
    ifFailed: passes ? [...left.ifOk, ...right.ifFailed] : [],
  };
}

/** The status of `left || right`. */
export function either(left: Status, right: Status): Status {
  return negate(both(negate(left), negate(right)));
}

export function settle(facts: Fact[]): void {
  for (const [command, outcome] of facts) {
    command.certain = true;
    if (command.outcome === "unknown") command.outcome = outcome;
  }
}
