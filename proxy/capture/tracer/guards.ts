import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { commandMatcher } from "../../../rules/match/commands.js";
import type { CaptureOptions, Commands, GuardRule } from "../capture.js";

const RANGE = /(?<!\\)\{(\w)\.\.(\w)\}/g;
const BRACES = /(?<!\\)\{([^{}]*,[^{}]*)\}/;
const ALTERNATIVES = /(?<![\\!*+?@])@?\(([^()]*\|[^()]*)\)/;

/** `a.{js,ts}` or `a.(js|ts)` as `a.js` and `a.ts`. The tracer knows the rest of the glob syntax. */
function expand(glob: string): string[] {
  const [pattern, separator] = BRACES.test(glob) ? [BRACES, ","] : [ALTERNATIVES, "|"];
  const choices = pattern.exec(glob)?.[1]?.split(separator);
  if (!choices) return [glob.replace(RANGE, "[$1-$2]")];
  return [...new Set(choices.flatMap((choice) => expand(glob.replace(pattern, () => choice))))];
}

/** A host may be written as a URL, and `*` is its only wildcard. */
const hostGlob = (host: string) => host.replace(/^\w+:\/\/([^/]+).*/, "$1").replace(/[\\?[]/g, "\\$&");

export function guardOrder(guard: GuardRule): string[] {
  const marked = (mark: string, globs: string[] = []) => globs.flatMap(expand).map((glob) => mark + glob);
  const head = ["guard", guard.on, guard.id, guard.text.replace(/\s+/g, " ").trim()];
  if (guard.on === "exec") return head;
  if (guard.on === "connect") return [...head, ...guard.hosts.map((host) => `+${hostGlob(host)}`)];
  return [...head, ...marked("+", guard.globs), ...marked("-", guard.except)];
}

/** The guard that forbids an exec, counting from 1, or 0 if none does. */
export function execRuling(
  { guards = [], isTyped = () => true }: Pick<CaptureOptions, "guards" | "isTyped">,
  exec: { path: string; argv: string[] },
): number {
  const readings = readingsOf(exec);
  function matching({ commands, with: words }: Commands) {
    const matches = commandMatcher(commands, words);
    return readings.filter(({ argv }) => matches(argv));
  }
  const forbids = (guard: GuardRule) =>
    guard.on === "exec" &&
    matching(guard).some(({ names }) => !guard.typed || names.some((name) => isTyped(name))) &&
    !(guard.except && matching(guard.except).length > 0);
  return guards.findIndex(forbids) + 1;
}
