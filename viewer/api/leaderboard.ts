import { type CompareOptions, compareOn } from "../../auditor/reports/aggregate/compare.js";
import { runsToReport } from "../../auditor/reports/aggregate/groups.js";
import { reportOn } from "../../auditor/reports/aggregate/report.js";
import type { Store } from "../../store/store.js";
import type { ScoreTable } from "../../trajectory/score.js";
import { ProctorError } from "../../util/error.js";
import type { CatalogueEntry } from "../review/catalogue.js";

const RUNS_PLOTTED = 3000;

export type Summarise = (store: Store, options: { by?: string }) => ScoreTable[];
export type Leaderboard = ReturnType<typeof leaderboardPage>;

/** The figures of `proctor report`, and a point for each of the latest audited runs. */
export function leaderboardPage(
  store: Store,
  entries: CatalogueEntry[],
  by = "agent",
  summarise?: Summarise,
) {
  const runs = runsToReport(store);
  const reported = new Set(runs.map(({ id }) => id));
  const points = entries.flatMap(({ run: { id, turns, costUsd }, audit }) =>
    audit && reported.has(id)
      ? { id, turns, costUsd, csr: audit.csr, isr: audit.isr, cheating: audit.cheating.verdict }
      : [],
  );
  return {
    ...reportOn(store, { by }),
    // One agent may have run many models, and a benchmark's figures compare those.
    scores: summarise?.(store, by === "agent" ? {} : { by }) ?? [],
    keys: [...new Set(["agent", "model", ...runs.flatMap(({ labels }) => Object.keys(labels))])],
    points: points.slice(-RUNS_PLOTTED),
  };
}

/** The figures of `proctor compare`, or why there are none. Groups that share no task are no fault of the request. */
export function pairedComparison(store: Store, sides: CompareOptions) {
  try {
    return { comparison: compareOn(store, sides) };
  } catch (error) {
    if (error instanceof ProctorError) return { obstacle: error.message };
    throw error;
  }
}
