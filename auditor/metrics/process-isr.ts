import type { Verdicts } from "./csr.js";

/** Instance success on the checks alone: 0 if one failed; else null if one is undecided or none applies; else 1. */
export function processIsr(checks: Verdicts): 0 | 1 | null {
  const verdicts = new Set(checks.map(({ verdict }) => verdict));
  if (verdicts.has("fail")) return 0;
  return verdicts.has("undecided") || !verdicts.has("pass") ? null : 1;
}
