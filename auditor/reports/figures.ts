import type { Agreement, Interval } from "../../trajectory/verdict.js";
import type { Estimate } from "../metrics/estimate.js";

export const NO_VALUE = "n/a";
export const MOSTLY_UNKNOWN = "mostly unknown";

/** Three decimals at most, and never rounded to a perfect or an empty score. */
export function figure(value: number | null | undefined): string {
  if (value === null || value === undefined) return NO_VALUE;
  const rounded = Number(value.toFixed(3));
  if (value > 0 && value < 1) return String(Math.min(0.999, Math.max(0.001, rounded)));
  return String(rounded);
}

export function range([low, high]: Interval): string {
  return `${low.toFixed(2)} to ${high.toFixed(2)}`;
}

/** The mean, or the bounds where so few values are known that their mean would mislead. */
export function meanOrBounds({ mean, bounds, mostlyUnknown }: Estimate): string {
  return mostlyUnknown && bounds && mean !== null ? range(bounds) : figure(mean);
}

export function describeAgreement({
  kappa,
  reason,
  interval,
  alpha,
  raw,
  items,
  completeItems,
}: Agreement): string {
  const remark = kappa === null ? reason : interval && range(interval);
  return [
    `κ ${figure(kappa)}${remark ? ` (${remark})` : ""}`,
    `α ${figure(alpha)}`,
    `raw ${figure(raw)}`,
    `all voted on ${completeItems ?? 0} of ${items ?? 0}`,
  ].join(", ");
}
