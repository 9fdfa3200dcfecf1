import { type Counts, columnTotals, pairAgreement, sum, validateCounts } from "./counts.js";

/**
 * Krippendorff α for nominal data. Items may have different numbers of votes; one with fewer than two says
 * nothing about agreement and is left out. Null when no item is left or every vote falls in one category.
 */
export function krippendorffAlpha(counts: Counts): number | null {
  validateCounts(counts);
  const pairable = counts.filter((row) => sum(row) >= 2);
  const totals = columnTotals(pairable);
  if (totals.filter((total) => total > 0).length < 2) return null;

  const observed = sum(pairable.map((row) => sum(row) * (1 - pairAgreement(row)))) / sum(totals);
  const expected = 1 - pairAgreement(totals);
  return 1 - observed / expected;
}
