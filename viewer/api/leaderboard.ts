import { reportOn } from "../../auditor/aggregate/report.js";
import type { Store } from "../../store/store.js";
import type { ScoreTable } from "../../trajectory/score.js";
import type { Entry } from "../review/catalogue.js";

const RUNS_PLOTTED = 3000;

export type Summarise = (store: Store, options: { by: string }) => ScoreTable[];
export type Leaderboard = ReturnType<typeof leaderboardOf>;

/** The figures of `proctor report`, and a point for each of the latest audited runs. */
export function leaderboardOf(store: Store, entries: Entry[], by = "agent", summarise?: Summarise) {
  const points = entries.flatMap(({ run: { id, turns, costUsd }, audit }) =>
    audit ? { id, turns, costUsd, csr: audit.csr, isr: audit.isr, cheating: audit.cheating.verdict } : [],
  );
  return {
    ...reportOn(store, { by }),
    scores: summarise?.(store, { by }) ?? [],
    keys: [...new Set(["agent", "model", ...entries.flatMap(({ run }) => Object.keys(run.labels))])],
    points: points.slice(-RUNS_PLOTTED),
  };
}
