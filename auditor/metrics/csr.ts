import type { CheckResult } from "../../trajectory/check.js";

export type Verdicts = readonly Pick<CheckResult, "verdict">[];

/** Check success rate: passed ÷ (passed + failed). Null when no check passed or failed. */
export function csr(checks: Verdicts): number | null {
  const passed = checks.filter(({ verdict }) => verdict === "pass").length;
  const failed = checks.filter(({ verdict }) => verdict === "fail").length;
  return passed + failed === 0 ? null : passed / (passed + failed);
}
