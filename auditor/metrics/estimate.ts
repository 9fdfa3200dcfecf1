import type { Interval } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { bootstrapInterval } from "./bootstrap.js";
import { mean, sum } from "./counts.js";
import { studentT95 } from "./student-t.js";

const Z_95 = 1.959963984540054;
const ENOUGH_TO_RESAMPLE = 10;

/** One run's value of a figure between 0 and 1. */
export interface Observation {
  value: number | null;
  /** The least and the most that it could be once all is decided. By default the value, or 0 and 1. */
  bounds?: Interval;
  /** Runs of one task are not independent. Without it, the run is a task of its own. */
  task?: string;
}

/** A figure between 0 and 1 over many runs. */
export interface Estimate {
  /** Over the runs that have a value; null if none has. */
  mean: number | null;
  /** How many runs have a value, and of how many tasks. */
  count: number;
  tasks: number;
  /** The 95% interval, widened to cover `bounds`. Null if the figure is mostly unknown. */
  interval: Interval | null;
  /** The mean over all runs, taking whatever is undecided as 0 and as 1. */
  bounds: Interval | null;
  /** The bounds are more than half the scale apart, so show them and not the mean. */
  mostlyUnknown: boolean;
}

export function wilsonInterval(successes: number, trials: number): Interval {
  const centre = successes + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt((successes * (trials - successes)) / trials + Z_95 ** 2 / 4);
  const scale = trials + Z_95 ** 2;
  return [Math.max(0, (centre - spread) / scale), Math.min(1, (centre + spread) / scale)];
}

/** `undefined` stands for a run that the figure does not apply to, such as a pass rate without tests. */
export function estimate(runs: readonly (Observation | undefined)[]): Estimate {
  const observations = runs.filter((run) => run !== undefined);
  const known = observations.flatMap(({ value, task }, at) =>
    value === null ? [] : { value, task: task ?? at },
  );
  const tasks = [...groupBy(known, ({ task }) => task).values()].map((own) => own.map(({ value }) => value));
  const [low, high] = meanBounds(observations);
  const mostlyUnknown = observations.length > 0 && high - low > 0.5;
  return {
    mean: mean(tasks.flat()),
    count: known.length,
    tasks: tasks.length,
    interval: known.length === 0 || mostlyUnknown ? null : covering(intervalOf(tasks), [low, high]),
    bounds: runs.length === 0 ? null : [low, high],
    mostlyUnknown,
  };
}

/**
 * Widens an interval to cover the bounds. Values are not missing at random: code often decides only failures.
 */
export function covering(interval: Interval, bounds: Interval | null): Interval {
  return bounds ? [Math.min(interval[0], bounds[0]), Math.max(interval[1], bounds[1])] : interval;
}

export function meanBounds(observations: readonly Observation[]): Interval {
  return [
    mean(observations.map(({ value, bounds }) => bounds?.[0] ?? value ?? 0)) ?? 0,
    mean(observations.map(({ value, bounds }) => bounds?.[1] ?? value ?? 1)) ?? 1,
  ];
}

/**
 * A bootstrap interval, or Wilson's where the values are few or all equal and a bootstrap would be too
 * narrow.
 */
function intervalOf(byTask: number[][]): Interval {
  const values = byTask.flat();
  // With one task, the interval is about that task, and its repeats are the sample.
  const clusters = byTask.length === 1 ? values.map((value) => [value]) : byTask;
  const fractional = values.some((value) => value !== 0 && value !== 1);
  const resample =
    fractional && clusters.length >= ENOUGH_TO_RESAMPLE && new Set(clusters.map(mean)).size > 1;
  const resampled = resample && bootstrapInterval(clusters, (sample) => mean(sample.flat()));
  if (resampled) return resampled;
  const size = effectiveSize(clusters);
  return wilsonInterval((sum(values) / values.length) * size, size);
}

/**
 * How many independent runs the clusters are worth, by Korn and Graubard's rule: from the cluster-robust
 * variance, with a penalty for few clusters. It lies between one for each cluster and one for each run.
 */
export function effectiveSize(clusters: number[][]): number {
  const runs = sum(clusters.map(({ length }) => length));
  if (runs === clusters.length) return runs;
  const least = runs ** 2 / sum(clusters.map(({ length }) => length ** 2));
  const rate = sum(clusters.flat()) / runs;
  const squares = sum(clusters.map((own) => (sum(own) - rate * own.length) ** 2));
  if (squares < 1e-12) return least;
  const variance = (squares * clusters.length) / (clusters.length - 1) / runs ** 2;
  const penalty = (studentT95(runs - 1) / studentT95(clusters.length - 1)) ** 2;
  return Math.min(runs, Math.max(least, (penalty * rate * (1 - rate)) / variance));
}
