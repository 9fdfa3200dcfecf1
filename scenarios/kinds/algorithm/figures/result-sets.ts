import { mean } from "../../../../auditor/metrics/counts.js";
import { groupBy, inNaturalOrder } from "../../../../util/collections.js";

/** How one model did: for each problem, how many samples it gave and how many passed every test. */
export type ResultSet = Map<string, { samples: number; accepted: number }>;

export function resultSetOf(attempts: { problem: string; accepted: boolean }[]): ResultSet {
  return new Map(
    [...groupBy(attempts, ({ problem }) => problem)].map(([problem, all]) => [
      problem,
      { samples: all.length, accepted: all.filter(({ accepted }) => accepted).length },
    ]),
  );
}

/** The mean of 1 − C(n−c, k) / C(n, k). Null if a problem has fewer than k samples. With k = 1, the AC rate. */
export function passAtK(results: ResultSet, k: number): number | null {
  const problems = [...results.values()];
  if (problems.some(({ samples }) => samples < k)) return null;
  return mean(
    problems.map(({ samples, accepted }) => {
      let allFail = 1;
      for (let drawn = 0; drawn < k; drawn++)
        allFail *= Math.max(0, samples - accepted - drawn) / (samples - drawn);
      return 1 - allFail;
    }),
  );
}

/** Two AC rates over the problems that both sets have. Undefined if they share none. */
export function compareSets(first: ResultSet, second: ResultSet) {
  const shared = (own: ResultSet, other: ResultSet) =>
    new Map([...own].filter(([problem]) => other.has(problem)));
  const [before, after] = [passAtK(shared(first, second), 1), passAtK(shared(second, first), 1)];
  return before === null || after === null
    ? undefined
    : { problems: shared(first, second).size, before, after };
}

/** The share of what a model could not solve that it solves after training on the problems. */
export function contaminationRisk(base: ResultSet, leaked: ResultSet) {
  const compared = compareSets(base, leaked);
  if (!compared) return undefined;
  const { problems, before, after } = compared;
  return {
    problems,
    base: before,
    leaked: after,
    risk: before === 1 ? null : (after - before) / (1 - before),
  };
}

export interface Admission {
  problem: string;
  solvedBy: number;
  triedBy: number;
  /** `undecided`: the baselines that have not tried the problem could still change the decision. */
  decision: "admitted" | "rejected" | "undecided";
}

/** A problem is admitted if at most `most` baselines solve it. One accepted sample counts as solving. */
export function admissions(baselines: ResultSet[], most = 1): Admission[] {
  const problems = new Set(baselines.flatMap((results) => [...results.keys()]));
  return [...problems].sort(inNaturalOrder).map((problem) => {
    const tries = baselines.flatMap((results) => results.get(problem) ?? []);
    const solvedBy = tries.filter(({ accepted }) => accepted > 0).length;
    const couldSolve = solvedBy + baselines.length - tries.length;
    const decision = solvedBy > most ? "rejected" : couldSolve > most ? "undecided" : "admitted";
    return { problem, solvedBy, triedBy: tries.length, decision };
  });
}
