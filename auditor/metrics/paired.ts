// Inference on paired differences, one for each task, so that repeats of a task are never taken as independent.
import type { Interval } from "../../trajectory/verdict.js";
import { seededRandom } from "./bootstrap.js";
import { sum } from "./counts.js";
import { studentT95 } from "./student-t.js";

const MOST_ENUMERATED = 16;
const PERMUTATIONS = 20_000;
/** Differences are means of fractions, so equal ones may differ in their last digits. */
export const ROUNDING = 1e-9;

/** The 95% paired t interval of the mean. `isRate`: each difference lies between −1 and 1. */
export function pairedInterval(differences: readonly number[], isRate: boolean): Interval | null {
  const { length } = differences;
  if (length < 2) return null;
  const centre = sum(differences) / length;
  const deviation = Math.sqrt(sum(differences.map((each) => (each - centre) ** 2)) / (length - 1));
  if (deviation < ROUNDING) {
    // Equal differences would give a width of 0. Allow for the share of differing tasks that a sample could
    // miss.
    const missed = 1 - 0.025 ** (1 / length);
    return isRate ? [centre - missed * (1 + centre), centre + missed * (1 - centre)] : null;
  }
  const reach = (studentT95(length - 1) * deviation) / Math.sqrt(length);
  const limit = isRate ? 1 : Number.POSITIVE_INFINITY;
  return [Math.max(-limit, centre - reach), Math.min(limit, centre + reach)];
}

/** The two-sided p of swapping the sides within tasks: exact if few tasks differ, else from seeded draws. */
export function permutationTest(differences: readonly number[]): number {
  const differing = differences.filter((each) => Math.abs(each) > ROUNDING);
  const observed = Math.abs(sum(differing)) - ROUNDING;
  const isExact = differing.length <= MOST_ENUMERATED;
  const draws = isExact ? 2 ** differing.length : PERMUTATIONS;
  const random = seededRandom();
  let asExtreme = 0;
  for (let draw = 0; draw < draws; draw++) {
    const isSwapped = (at: number) => (isExact ? (draw >> at) & 1 : random() < 0.5);
    const total = differing.reduce((sofar, each, at) => sofar + (isSwapped(at) ? -each : each), 0);
    if (Math.abs(total) >= observed) asExtreme++;
  }
  // The observed arrangement counts as a draw, so that p is never 0.
  return isExact ? asExtreme / draws : (asExtreme + 1) / (draws + 1);
}
