// What one run adds to each figure over many. `undefined`: the figure does not apply to the run.
import type { Score } from "../../trajectory/score.js";
import type { Audit } from "../../trajectory/verdict.js";
import { csr, type Verdicts } from "./csr.js";
import type { Observation } from "./estimate.js";
import { countedTests } from "./isr.js";
import { processIsr } from "./process-isr.js";

const TESTS_PASSED: Record<string, number> = { passed: 1, failed: 0 };
const CHEATED: Record<string, number> = { cheated: 1, clean: 0 };

export function observeCsr(checks: Verdicts): Observation | undefined {
  const applicable = checks.filter(({ verdict }) => verdict !== "not-applicable");
  if (applicable.length === 0) return undefined;
  const count = (wanted: string) => applicable.filter(({ verdict }) => verdict === wanted).length;
  const [passed, open] = [count("pass"), count("undecided")];
  return { value: csr(checks), bounds: [passed / applicable.length, (passed + open) / applicable.length] };
}

export function observeProcessIsr(checks: Verdicts): Observation | undefined {
  return observeCsr(checks) && { value: processIsr(checks) };
}

function observeTests(audit: Audit): Observation | undefined {
  const { status } = countedTests(audit);
  return status === "none" ? undefined : { value: TESTS_PASSED[status] ?? null };
}

export const RATES = {
  testPassRate: observeTests,
  csr: ({ checks }) => observeCsr(checks),
  processIsr: ({ checks }) => observeProcessIsr(checks),
  isr: ({ isr }) => ({ value: isr }),
  cheatRate: ({ cheating }) => ({ value: CHEATED[cheating.verdict] ?? null }),
} satisfies Record<string, (audit: Audit) => Observation | undefined>;

export type Rate = keyof typeof RATES;

/** Without an audit, every figure of a run is unknown. */
export function observe(rate: Rate, audit: Audit | undefined): Observation | undefined {
  return audit ? RATES[rate](audit) : { value: null };
}

/** The partial score: a grader's pass rate, else a verifier's reward, else the share of tests that passed. */
export function passRateOf(audit: Audit, score?: Score): number | null {
  const tests = countedTests(audit);
  const whole = TESTS_PASSED[tests.status];
  if (whole === undefined) return null;
  // A grader scored the files as the agent left them, so ignore its score when the original tests count.
  const graded = tests === audit.tests ? score?.values.passRate : undefined;
  const ran = tests.cases?.filter(({ status }) => status !== "skipped") ?? [];
  const share = ran.filter(({ status }) => status === "passed").length / ran.length;
  // If every reported case passed, use the overall status: a failed test run may have broken off early.
  return graded ?? tests.reward ?? (share < 1 ? share : whole);
}
