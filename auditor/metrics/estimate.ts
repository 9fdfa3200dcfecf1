import type { Interval } from "../../trajectory/verdict.js";
import { bootstrapInterval } from "./bootstrap.js";
import { mean, sum } from "./counts.js";

const Z_95 = 1.959963984540054;
const ENOUGH_TO_RESAMPLE = 10;

/** A figure between 0 and 1 over many runs. */
export interface Estimate {
  /** Over the runs that have a value; null if none has. */
  mean: number | null;
  /** How many runs have a value. */
  count: number;
  interval: Interval | null;
  /** The mean over all runs, taking null as 0 and as 1. */
  bounds: Interval | null;
}

export function wilsonInterval(successes: number, trials: number): Interval {
  const centre = successes + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt((successes * (trials - successes)) / trials + Z_95 ** 2 / 4);
  const scale = trials + Z_95 ** 2;
  return [Math.max(0, (centre - spread) / scale), Math.min(1, (centre + spread) / scale)];
}

export function estimate(values: readonly (number | null)[]): Estimate {
  const known = values.filter((value) => value !== null);
  const total = sum(known);
  const unknown = values.length - known.length;
  return {
    mean: mean(known),
    count: known.length,
    interval: known.length === 0 ? null : intervalOf(known),
    bounds: values.length === 0 ? null : [total / values.length, (total + unknown) / values.length],
  };
}

/** Resampling a few or equal values would feign precision. Wilson's interval errs on the wide side for them. */
function intervalOf(values: number[]): Interval {
  const fractional = values.some((value) => value !== 0 && value !== 1);
  const resample = fractional && values.length >= ENOUGH_TO_RESAMPLE && new Set(values).size > 1;
  return (resample && bootstrapInterval(values, mean)) || wilsonInterval(sum(values), values.length);
}
