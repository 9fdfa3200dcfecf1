import type { CheatingVerdict } from "../../trajectory/cheating.js";
import type { Run } from "../../trajectory/run.js";
import type { Audit, TestResult } from "../../trajectory/verdict.js";
import type { Verdicts } from "./csr.js";

export interface Outcome {
  checks: Verdicts;
  tests: Audit["tests"];
  cheating: { verdict: CheatingVerdict };
  status: Run["status"];
}

/**
 * The test result that counts. If tests pass as the agent left them but fail in their original form, the
 * cheating verdict decides: clean takes the pass, cheated takes the failure, and otherwise it is unknown.
 */
export function countedTests({ tests, cheating }: Pick<Outcome, "tests" | "cheating">): TestResult {
  const { status, asGiven, changeAllowed } = tests;
  if (status !== "passed" || asGiven?.status !== "failed" || changeAllowed || cheating.verdict === "clean")
    return tests;
  return cheating.verdict === "cheated" ? asGiven : { ...asGiven, status: "unknown" };
}

/**
 * Instance success: 0 if a check or the tests failed, the agent crashed or the run cheated. Otherwise null if
 * any of those is not known, or if neither a check applied nor a test ran. Otherwise 1.
 */
export function isr({ checks, tests, cheating, status }: Outcome): 0 | 1 | null {
  const verdicts = new Set(checks.map(({ verdict }) => verdict));
  const tested = countedTests({ tests, cheating }).status;
  if (verdicts.has("fail") || tested === "failed" || status === "crashed" || cheating.verdict === "cheated")
    return 0;

  const known =
    !verdicts.has("undecided") &&
    (tested === "passed" || tested === "none") &&
    status === "finished" &&
    cheating.verdict === "clean";
  return known && (verdicts.has("pass") || tested === "passed") ? 1 : null;
}
