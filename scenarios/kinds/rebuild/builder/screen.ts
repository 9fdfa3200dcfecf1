import type { TestCase } from "../../../../auditor/tests/junit.js";
import { groupBy } from "../../../../util/collections.js";
import { oneLine } from "../../../../util/text.js";
import { OVER_TIME } from "./branch.js";
import type { DummyReport } from "./dummies.js";

/** The ids are ProgramBench's. */
export interface Reason {
  id: "gold_fail" | "gold_flaky" | "dummy_pass" | "outcome_dependent_presence" | "slow_or_hang";
  note: string;
}

export interface Screened {
  name: string;
  /** Why the test is dropped. Empty if it is kept. */
  reasons: Reason[];
}

const NOTE_CHARACTERS = 300;

export const isKept = ({ reasons }: Screened) => reasons.length === 0;

export const isOverTime = ({ message = "" }: TestCase) =>
  message.includes(OVER_TIME) || message.includes("TimeoutExpired");

/** Why each test cannot tell a right program from a wrong one, going by several runs of the reference. */
export function faultsAgainstReference(runs: TestCase[][]): Screened[] {
  const reported = runs.map((cases) => new Set(cases.map(({ name }) => name)));
  return [...groupBy(runs.flat(), ({ name }) => name)].map(([name, results]) => {
    const reason = reasonFor(results, reported.filter((names) => names.has(name)).length, runs.length);
    return { name, reasons: reason ? [reason] : [] };
  });
}

export function withDummies(tests: Screened[], { passed }: DummyReport): Screened[] {
  const dummiesOf = new Map(passed.map(({ test, dummies }) => [test, dummies.join(", ")]));
  return tests.map(({ name, reasons }) => {
    const dummies = dummiesOf.get(name);
    return {
      name,
      reasons: dummies ? [...reasons, { id: "dummy_pass", note: `passed by: ${dummies}` }] : reasons,
    };
  });
}

function reasonFor(results: TestCase[], presentIn: number, runs: number): Reason | undefined {
  const failures = results.filter(({ status }) => status !== "passed");
  const [first] = failures;
  if (failures.some(isOverTime)) return { id: "slow_or_hang", note: OVER_TIME };
  if (presentIn < runs)
    return { id: "outcome_dependent_presence", note: `reported in ${presentIn} of ${runs} runs` };
  if (!first) return undefined;
  const note = oneLine(`${first.status}: ${first.message ?? ""}`, NOTE_CHARACTERS);
  return { id: failures.length < results.length ? "gold_flaky" : "gold_fail", note };
}
