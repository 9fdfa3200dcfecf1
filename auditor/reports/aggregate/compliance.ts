import { groupBy } from "../../../util/collections.js";
import type { Verdicts } from "../../metrics/csr.js";
import type { Estimate } from "../../metrics/estimate.js";
import { observeCsr, observeProcessIsr } from "../../metrics/observations.js";
import { estimateOver, type Row } from "./row.js";

export interface Compliance {
  runs: number;
  csr: Estimate;
  processIsr: Estimate;
}

/** From and to, inclusive. */
export interface Band {
  from: number;
  to: number;
}

/** 1, 2, 3–4, 5–8 and so on, as far as `largest`: few enough to read, however long the runs are. */
export function bandsUpTo(largest: number): Band[] {
  const bands: Band[] = [];
  for (let from = 1, to = 1; from <= largest; from = to + 1, to *= 2) bands.push({ from, to });
  return bands;
}

const largestOf = (values: number[]) => values.reduce((a, b) => Math.max(a, b), 0);

/** CSR and process ISR over these runs. One without `checks` was never audited, and counts as unknown. */
function complianceOf(runs: { checks?: Verdicts; task?: string }[]): Compliance {
  const over = (observe: typeof observeCsr) =>
    estimateOver(runs, ({ checks }) => (checks ? observe(checks) : { value: null }));
  return { runs: runs.length, csr: over(observeCsr), processIsr: over(observeProcessIsr) };
}

/** For each source, over the runs that have a check from it. */
export function complianceBySource(rows: Row[]): Record<string, Compliance> {
  const perRun = rows.flatMap(({ audit, task }) =>
    [...groupBy(audit?.checks ?? [], ({ source }) => source)].map(([source, checks]) => ({
      source,
      checks,
      task,
    })),
  );
  return Object.fromEntries(
    [...groupBy(perRun, ({ source }) => source)].map(([source, runs]) => [source, complianceOf(runs)]),
  );
}

export function complianceByUserMessages(rows: Row[]): (Band & Compliance)[] {
  return bandsUpTo(largestOf(rows.map(({ userMessages }) => userMessages))).flatMap((band) => {
    const inBand = rows.filter(({ userMessages }) => userMessages >= band.from && userMessages <= band.to);
    return inBand.length > 0
      ? [{ ...band, ...complianceOf(inBand.map(({ audit, task }) => ({ checks: audit?.checks, task }))) }]
      : [];
  });
}

/** The share of a run's turns in each band that broke no check, over the runs that got that far. */
export function complianceByTurn(rows: Row[]): (Band & { runs: number; cleanTurns: Estimate })[] {
  return bandsUpTo(largestOf(rows.map(({ run }) => run.turns))).map(({ from, to }) => {
    const reached = rows.filter(({ run }) => run.turns >= from);
    const cleanTurns = estimateOver(reached, ({ run, audit, brokenTurns }) => {
      if (audit && !observeCsr(audit.checks)) return undefined;
      if (!audit || audit.csr === null) return { value: null };
      const last = Math.min(to, run.turns);
      const broken = [...brokenTurns].filter((turn) => turn >= from && turn <= last).length;
      const value = 1 - broken / (last - from + 1);
      // An undecided check may have been broken in any turn since it came into force.
      const mayBeLess = audit.checks.some(
        ({ verdict, fromTurn = 1 }) => verdict === "undecided" && fromTurn <= last,
      );
      return { value, bounds: [mayBeLess ? 0 : value, value] };
    });
    return { from, to, runs: reached.length, cleanTurns };
  });
}
