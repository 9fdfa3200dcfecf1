import { type Counts, mean, pairAgreement, sum } from "./counts.js";

/** The share of pairs of raters that agree, averaged over items. Null when no item has two votes. */
export function rawAgreement(counts: Counts): number | null {
  return mean(counts.filter((row) => sum(row) >= 2).map(pairAgreement));
}
