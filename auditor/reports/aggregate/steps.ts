// Older stores hold a Harbor trial with steps as a run for each. In figures it counts once.
import type { RunSummary } from "../../../store/runs.js";
import type { Run } from "../../../trajectory/run.js";
import type { Audit } from "../../../trajectory/verdict.js";
import { groupBy } from "../../../util/collections.js";
import { sum } from "../../metrics/counts.js";
import { scoresOf } from "../../metrics/scores.js";

const WORST_VERDICT_FIRST = ["cheated", "suspicious", "undecided", "clean"];

/** The same for the steps of one trial, and for no other two runs. */
export function trialOf({ id, labels: { trial, part } }: Run): string {
  return trial !== undefined && part !== undefined ? `trial ${trial}` : id;
}

/**
 * Merges the steps of each trial into one item: the first step's, with the totals and scores of all steps.
 */
export function joinSteps<Item extends { run: RunSummary; audit?: Audit }>(items: readonly Item[]): Item[] {
  return [...groupBy(items, ({ run }) => trialOf(run)).values()].flatMap((steps) => {
    const [first] = steps;
    if (!first || steps.length === 1) return steps;
    const runs = steps.map(({ run }) => run);
    const costs = runs.flatMap(({ costUsd }) => costUsd ?? []);
    const run = {
      ...first.run,
      status: runs.find(({ status }) => status !== "finished")?.status ?? "finished",
      turns: sum(runs.map(({ turns }) => turns)),
      costUsd: costs.length === runs.length ? sum(costs) : undefined,
    };
    const audits = steps.flatMap(({ audit }) => audit ?? []);
    return { ...first, run, audit: audits.length === steps.length ? joinAudits(audits, run) : undefined };
  });
}

/** Each step already has the whole trial's reward as its tests. */
function joinAudits(audits: Audit[], { status }: Run): Audit {
  const rank = ({ cheating }: Audit) => WORST_VERDICT_FIRST.indexOf(cheating.verdict);
  const worst = audits.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  const joined = { ...worst, checks: audits.flatMap(({ checks }) => checks) };
  return { ...joined, ...scoresOf({ ...joined, status }) };
}
