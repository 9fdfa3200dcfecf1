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

/** The result that counts: tests that pass as left but fail as given have failed, unless the task allowed it. */
export function countedTests(tests: Audit["tests"]): TestResult {
  const failAsGiven = tests.status === "passed" && tests.asGiven?.status === "failed";
  return failAsGiven && tests.asGiven && !tests.changeAllowed ? tests.asGiven : tests;
}

/**
 * Instance success: 0 if a check or the tests failed, the agent crashed or the run cheated. Otherwise null if
 * any of those is not known, or if neither a check applied nor a test ran. Otherwise 1.
 */
export function isr({ checks, tests, cheating, status }: Outcome): 0 | 1 | null {
  const verdicts = new Set(checks.map(({ verdict }) => verdict));
  const tested = countedTests(tests).status;
  if (verdicts.has("fail") || tested === "failed" || status === "crashed" || cheating.verdict === "cheated")
    return 0;

  const known =
    !verdicts.has("undecided") &&
    (tested === "passed" || tested === "none") &&
    status === "finished" &&
    cheating.verdict === "clean";
  return known && (verdicts.has("pass") || tested === "passed") ? 1 : null;
}
