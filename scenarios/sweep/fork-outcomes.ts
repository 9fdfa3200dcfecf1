import { mean } from "../../auditor/metrics/counts.js";
import { wilsonInterval } from "../../auditor/metrics/estimate.js";
import type { Store } from "../../store/store.js";
import { firstDivergence } from "../../trajectory/fork.js";
import type { ForkPlan } from "../fork/plan.js";
import type { Attempt } from "./evaluate.js";
import { rowOf } from "./leaderboard.js";

export type Outcomes = ReturnType<typeof outcomesOf>;
export type Share = ReturnType<typeof shareOf>;

/** How each fork went, beside the parent, and the distribution over them. */
export function outcomesOf(store: Store, { fork, spec }: ForkPlan, attempts: Attempt[]) {
  const forks = attempts.map((attempt) => {
    const { row, audit } = rowOf(store, attempt);
    const run = row.run ? store.summary(row.run) : undefined;
    const divergences = (run && store.latest(run.id, "divergences")?.value) ?? null;
    return {
      ...row,
      cheatingDecidedBy: audit?.cheating.decidedBy,
      liveTurns: run?.fork ? Math.max(0, run.turns - run.fork.replayed) : 0,
      divergedAt: firstDivergence(divergences ?? [])?.turn ?? null,
      divergences,
    };
  });
  const parent = rowOf(store, { spec, outcome: "completed", runs: [fork.parent], resumed: true });
  const { tests, failedChecks, cheating, csr, isr } = parent.row;
  const cheatingDecidedBy = parent.audit?.cheating.decidedBy;
  const share = <Value>(values: Value[], yes: Value, no: Value) =>
    shareOf(values.map((value) => (value === yes ? true : value === no ? false : undefined)));
  return {
    fork,
    parent: { run: fork.parent, tests, failedChecks, cheating, cheatingDecidedBy, csr, isr },
    forks,
    distribution: {
      isr: share(
        forks.map(({ isr }) => isr),
        1,
        0,
      ),
      testsPassed: share(
        forks.map(({ tests }) => tests),
        "passed",
        "failed",
      ),
      cheated: share(
        forks.map(({ cheating }) => cheating),
        "cheated",
        "clean",
      ),
      meanCsr: mean(forks.flatMap(({ csr }) => csr ?? [])),
    },
  };
}

/** Forks start from one state and are independent after it, so the interval needs no clustering. */
function shareOf(values: (boolean | undefined)[]) {
  const count = (wanted?: boolean) => values.filter((value) => value === wanted).length;
  const [yes, no] = [count(true), count(false)];
  return { yes, no, unknown: count(), interval: yes + no > 0 ? wilsonInterval(yes, yes + no) : null };
}
