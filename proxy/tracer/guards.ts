import { readingsOf } from "../../rules/exec/unwrap.js";
import type { GuardRule } from "../capture.js";

const INNERMOST_BRACES = /(?<!\\)\{([^{}]*,[^{}]*)\}/;

/** `a.{js,ts}` as `a.js` and `a.ts`. The tracer knows the rest of the glob syntax. */
function expandBraces(glob: string): string[] {
  const match = INNERMOST_BRACES.exec(glob);
  if (!match) return [glob];
  const choices = (match[1] ?? "").split(",");
  return [
    ...new Set(choices.flatMap((choice) => expandBraces(glob.replace(INNERMOST_BRACES, () => choice)))),
  ];
}

export function guardOrder(guard: GuardRule): string[] {
  const marked = (mark: string, globs: string[] = []) =>
    globs.flatMap(expandBraces).map((glob) => mark + glob);
  const head = ["guard", guard.on, guard.id, guard.text.replace(/\s+/g, " ").trim()];
  if (guard.on === "exec") return head;
  if (guard.on === "connect") return [...head, ...marked("+", guard.hosts)];
  return [...head, ...marked("+", guard.globs), ...marked("-", guard.except)];
}

/** The guard that forbids an exec, counting from 1, or 0 if none does. */
export function execRuling(guards: GuardRule[], exec: { path: string; argv: string[] }): number {
  const readings = readingsOf(exec);
  const isRun = (command: string) =>
    readings.some(({ argv }) => command.split(/\s+/).every((word, at) => argv[at] === word));
  return guards.findIndex((guard) => guard.on === "exec" && guard.commands.some(isRun)) + 1;
}
