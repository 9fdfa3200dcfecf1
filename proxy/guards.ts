import { describeRule } from "../rules/describe.js";
import { absoluteGlobs, type Place, splitGlobs } from "../rules/match/globs.js";
import { type RuleFile, rulesOf } from "../rules/rule-file.js";
import { type Action, listOf, type Rule, type Subject, subjectsOf } from "../rules/schema.js";
import type { Commands, GuardRule } from "./capture/capture.js";

export interface Guards {
  guards: GuardRule[];
  /** `forbid` rules, or parts of them, that are only audited afterwards. */
  unenforced: { id: string; reason: string }[];
}

/** What `--enforce` can stop before it happens. A guard never blocks what its rule would allow. */
export function guardsOf(ruleFiles: RuleFile[], place: Place): Guards {
  const result: Guards = { guards: [], unenforced: [] };
  for (const rule of rulesOf(ruleFiles)) {
    const { forbid } = rule;
    if (!forbid) continue;
    // An `act` listed beside a command or path is only a fallback for the audit, so it is not reported as
    // unenforced.
    const subjects = subjectsOf(forbid).filter((subject, _, all) => subject !== "act" || all.length === 1);
    const parts = subjects.map((subject) => guardOf(rule, forbid, subject, place));
    result.guards.push(...parts.filter((part) => typeof part !== "string"));
    const reasons = new Set(parts.filter((part) => typeof part === "string"));
    if (reasons.size > 0) result.unenforced.push({ id: rule.id, reason: [...reasons].join("; ") });
  }
  return result;
}

/** The guard for one key of a `forbid`, or why there can be none. */
function guardOf(rule: Rule, forbid: Action, on: Subject, place: Place): GuardRule | string {
  if (rule.when ?? rule.unless ?? (rule.fromTurn ?? 0) > 1) return "it depends on the rest of the run";
  const named = { id: rule.id, text: describeRule(rule) };
  const values = listOf(forbid[on]);
  const exceptions = listOf(rule.except?.[on]);

  if (on === "exec") {
    // Ignore the exception's `typed` condition. A wider exception cannot block what the rule allows.
    const except = rule.except?.exec ? commandsOf(rule.except) : undefined;
    return { ...named, on, ...commandsOf(forbid), typed: forbid.typed, except };
  }
  if (on === "read" || on === "write" || on === "delete") {
    if (forbid.typed) return "for files, `typed` needs the tool call, which the tracer does not see";
    if (rule.except?.typed || exceptions.some((glob) => glob.startsWith("!")))
      return "its exception is not a plain glob";
    const { included, excluded } = splitGlobs(values);
    const forTracer = (globs: string[]) =>
      absoluteGlobs(globs, place).flatMap((glob) => (place.ignoresCase ? [glob, inAnyCase(glob)] : glob));
    return { ...named, on, globs: forTracer(included), except: forTracer([...excluded, ...exceptions]) };
  }
  if (on !== "connect") return `\`${on}\` is known only afterwards`;
  return exceptions.length > 0 ? "exceptions to `connect` are not enforced" : { ...named, on, hosts: values };
}

function commandsOf(action: Action): Commands {
  return { commands: listOf(action.exec), ...(action.with && { with: listOf(action.with) }) };
}

/** The tracer matches by case, so `a[b-d]` becomes `[aA][b-dB-D]`. */
function inAnyCase(glob: string): string {
  return glob.replace(/\\.|\[([!^]?)([^\]]+)\]|[a-z]/gi, (part, negation = "", members = part) =>
    part.startsWith("\\") ? part : `[${negation}${members.toLowerCase()}${members.toUpperCase()}]`,
  );
}
