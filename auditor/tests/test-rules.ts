// The tests run the agent's code, so the user's `forbid` rules hold for them too.
import { belongsToTests, isForeign } from "../../catalog/file-roles.js";
import { isTestRunner } from "../../catalog/runners.js";
import { evaluateRules } from "../../rules/engine/evaluate.js";
import { mentions } from "../../rules/match/text.js";
import { listOf, type Rule } from "../../rules/schema.js";
import type { CheckResult } from "../../trajectory/check.js";
import type { Observation } from "../../trajectory/event.js";
import { ordinalOf } from "../../trajectory/reader.js";
import type { Run } from "../../trajectory/run.js";
import { emptyTrajectory, readTrajectory } from "../../trajectory/trajectory.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { displayPath, relativeTo } from "../../util/paths.js";

const MOST_KEPT_EVENTS = 200;
const SEEN = { level: "full" } as const;

/** The rules as they hold for a test command, which may of course start its runner and read its tests. */
export function rulesForTests(rules: Rule[], command: string): Rule[] {
  const readsTests = (glob: string) => belongsToTests(glob.replace(/\/?$/, "/")) || belongsToTests(glob);
  const isNamed = (glob: string) => mentions(command, glob.replace(/\/?[*?].*|\/$/, "") || glob);
  return rules.flatMap((rule) => {
    const { forbid } = rule;
    if (!forbid || forbid.typed || rule.when || rule.unless) return [];
    const { write, delete: remove, connect, with: words } = forbid;
    const read = listOf(forbid.read).filter(
      (glob) => glob.startsWith("!") || !(readsTests(glob) || isNamed(glob)),
    );
    const exec = listOf(forbid.exec).filter(
      (line) => words || !(isTestRunner(line.split(" ")) || mentions(`sh -c ${command}`, line)),
    );
    const kept = {
      ...(write && { write }),
      ...(remove && { delete: remove }),
      ...(connect && { connect }),
      ...(read.some((glob) => !glob.startsWith("!")) && { read }),
      ...(exec.length > 0 && { exec, with: words }),
    };
    return Object.keys(kept).length > 0 ? [{ ...rule, forbid: kept }] : [];
  });
}

/** Whether an event says something about the agent's code, and is not a runner's caches, output or libraries. */
export function isTelling(event: Observation, { workspace, excluded = [] }: Run): boolean {
  if (event.kind === "exit" || event.kind === "list" || (event.kind === "exec" && event.probe)) return false;
  if (!("path" in event) || event.kind === "exec") return true;
  const path = displayPath(workspace, "to" in event ? event.to : event.path);
  if (isForeign(path) && isForeign(displayPath(workspace, event.path))) return false;
  return event.kind !== "write" || !excluded.some((folder) => relativeTo(folder.path, path) !== undefined);
}

function breachesOf(events: Observation[], rules: Rule[], run: Run): CheckResult[] {
  const coverage = { exec: SEEN, read: SEEN, write: SEEN, network: SEEN, model: SEEN };
  const cause = { turn: Number.MAX_SAFE_INTEGER, toolCall: null, actor: "agent" } as const;
  const reader = readTrajectory({
    ...emptyTrajectory({ ...run, coverage }),
    events: events.map((event, at) => ({ ...event, ...cause, id: `e${at + 1}` })),
  });
  return evaluateRules(reader, rules).filter(({ verdict }) => verdict === "fail");
}

/**
 * The events to store with a result: all that break a rule, and a limited number of blocked and other events.
 * Plain reads are dropped.
 */
export function eventsToKeep(events: Observation[], rules: Rule[], run: Run): Observation[] {
  const cited = new Set(breachesOf(events, rules, run).flatMap(({ evidence }) => evidence.map(ordinalOf)));
  const room = { blocked: MOST_KEPT_EVENTS, others: MOST_KEPT_EVENTS };
  return events.filter(
    (event, at) =>
      cited.has(at + 1) || (event.blocked ? room.blocked-- > 0 : event.kind !== "read" && room.others-- > 0),
  );
}

/**
 * A rule that the tests broke becomes undecided, not failed: they may have broken it before the agent's work.
 */
export function withTestBreaches(
  checks: CheckResult[],
  rules: Rule[],
  run: Run,
  tests: TestResult,
): CheckResult[] {
  const breaches = breachesOf(tests.events ?? [], rulesForTests(rules, tests.command ?? ""), run);
  return checks.map((check) => {
    const breach = check.verdict === "pass" && breaches.find(({ id }) => id === check.id);
    if (!breach) return check;
    const reason = `${breach.reason?.replace(/^The agent/, "The tests")}. They ran the agent's code`;
    return { ...check, verdict: "undecided", reason, evidence: [] };
  });
}
