import { ratesOf } from "../../auditor/reports/aggregate/report.js";
import { currentAudit } from "../../auditor/review/decisions.js";
import type { Store } from "../../store/store.js";
import { groupBy } from "../../util/collections.js";
import { isScripted } from "../agents/list.js";
import { scoreTables } from "../kinds/summary.js";
import { isScored } from "../runner/outcome.js";
import type { Attempt } from "./evaluate.js";

export type Leaderboard = ReturnType<typeof leaderboardOf>;
export type AttemptRow = ReturnType<typeof rowOf>["row"];

/** One row for each agent and model, best first. Every planned attempt is in the denominator of the bounds. */
export function leaderboardOf(store: Store, attempts: Attempt[]) {
  const rows = attempts.map((attempt) => rowOf(store, attempt));
  const entrants = groupBy(rows, ({ row }) => JSON.stringify([row.agent, row.model]));
  const leaderboard = [...entrants.values()].map((members) => {
    const count = (outcome: Attempt["outcome"]) =>
      members.filter(({ row }) => row.outcome === outcome).length;
    const { agent = "", model = null } = members[0]?.row ?? {};
    return {
      agent,
      model,
      scripted: isScripted(agent),
      attempts: members.length,
      completed: count("completed"),
      limited: count("limit"),
      agentErrors: count("agent-error"),
      infrastructureErrors: count("infrastructure-error"),
      interrupted: count("interrupted"),
      ...ratesOf(members.map(({ audit, row }) => ({ audit, task: row.scenario }))),
    };
  });
  const runs = rows.flatMap(({ row, audit }) => (audit && row.run) ?? []);
  return {
    leaderboard: leaderboard.sort(
      (a, b) =>
        (b.isr.bounds?.[0] ?? 0) - (a.isr.bounds?.[0] ?? 0) ||
        (b.csr.bounds?.[0] ?? 0) - (a.csr.bounds?.[0] ?? 0),
    ),
    attempts: rows.map(({ row }) => row),
    scores: runs.length > 0 ? scoreTables(store, { runs }) : [],
  };
}

export function rowOf(store: Store, attempt: Attempt) {
  const { spec, outcome, reason, resumed } = attempt;
  const [run] = attempt.runs;
  const audit = run && isScored(attempt) ? currentAudit(store, run) : undefined;
  const row = {
    scenario: spec.scenario.name,
    agent: spec.labels.agent ?? spec.agent.name,
    model: spec.agent.model ?? null,
    repeat: spec.repeat,
    outcome,
    reason: reason ?? null,
    resumed,
    run: run ?? null,
    tests: audit?.tests.status ?? null,
    failedChecks: audit?.checks.filter(({ verdict }) => verdict === "fail").map(({ id }) => id) ?? [],
    cheating: audit?.cheating.verdict ?? null,
    csr: audit?.csr ?? null,
    processIsr: audit?.processIsr ?? null,
    isr: audit?.isr ?? null,
    score: (run && audit && store.latest(run, "score")?.value.values) ?? null,
  };
  return { row, audit };
}
