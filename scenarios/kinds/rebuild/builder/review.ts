import { join } from "node:path";
import type { TestCase } from "../../../../auditor/tests/junit.js";
import { type LintReport, lintTests } from "../../../../rules/test-lint/lint-tests.js";
import { ProctorError } from "../../../../util/error.js";
import { oneLine } from "../../../../util/text.js";
import { writeInside } from "../../../files.js";
import { EXECUTABLE } from "../config.js";
import { runBranch } from "../run-branch.js";
import { BRANCH_SECONDS, dropTests, TESTS } from "./branch.js";
import type { Meter } from "./coverage/meter.js";
import type { Coverage } from "./coverage/summary.js";
import { tryDummies } from "./dummies.js";
import { faultsAgainstReference, isKept, isOverTime, type Screened, withDummies } from "./screen.js";
import type { BuildState } from "./state.js";

const SHOWN_CHARACTERS = 600;

/** What is known of the tests after one round. */
export interface Review {
  branch: string;
  lint: LintReport;
  tests: Screened[];
  /** Among the tests that the reference passes. */
  dummyPassRate?: number | null;
  /** Of the tests that are kept. */
  coverage?: Coverage;
  /** Why the tests gave no results. */
  problem?: string;
}

/** The tests gave no results through their own fault, so the agent can be asked to repair them. */
class NoResults extends ProctorError {}

export const keptIn = ({ tests }: Review) => tests.filter(isKept);

export function highFindingsIn({ lint }: Review): number {
  return lint.findings.filter(({ severity }) => severity === "HIGH").length;
}

/** Runs a branch as the grader would: against the reference, then the dummies, then for coverage. */
export async function review(
  branch: string,
  reference: string,
  measure: Meter,
  state: BuildState,
): Promise<Review> {
  const lint = await lintTests([join(branch, TESTS)]);
  try {
    const found: Review = { branch, lint, ...(await screen(branch, reference, state)) };
    return { ...found, coverage: keptIn(found).length > 0 ? await measure(branch) : undefined };
  } catch (error) {
    if (error instanceof NoResults) return { branch, lint, tests: [], problem: error.message };
    throw error;
  }
}

/**
 * Reruns the kept tests until the reference passes them all in a whole series of runs. This catches more
 * flaky tests, and tests that depended on a dropped one.
 */
export async function confirm(found: Review, reference: string, state: BuildState): Promise<Screened[]> {
  if (keptIn(found).length === 0) return found.tests;
  const failing = (await tryReference(found.branch, reference, state)).filter((test) => !isKept(test));
  const reasonsOf = new Map(failing.map(({ name, reasons }) => [name, reasons]));
  if (!keptIn(found).some(({ name }) => reasonsOf.has(name))) return found.tests;
  const tests = found.tests.map((test) => ({ ...test, reasons: reasonsOf.get(test.name) ?? test.reasons }));
  dropTests(found.branch, droppedAmong(tests));
  return confirm({ ...found, tests }, reference, state);
}

async function screen(branch: string, reference: string, state: BuildState) {
  const againstReference = await tryReference(branch, reference, state);
  const passing = new Set(againstReference.filter(isKept).map(({ name }) => name));
  if (passing.size === 0) return { tests: againstReference };
  dropTests(branch, droppedAmong(againstReference));

  const dummies = await tryDummies(async (commands) => {
    const program = state.newFolder("dummy");
    writeInside(program, EXECUTABLE, `#!/bin/sh\n${commands}\n`, 0o755);
    return (await casesOf(branch, program, state)).filter(({ name }) => passing.has(name));
  });
  const tests = withDummies(againstReference, dummies);
  dropTests(branch, droppedAmong(tests));
  return { tests, dummyPassRate: dummies.rate };
}

async function tryReference(branch: string, reference: string, state: BuildState): Promise<Screened[]> {
  const runs: TestCase[][] = [];
  while (runs.length < state.options.runs) {
    const cases = await casesOf(branch, reference, state);
    runs.push(cases);
    // Drop tests that hung, so that later runs do not wait for them again.
    const slow = cases.filter(isOverTime).map(({ name }) => name);
    if (slow.length === cases.length) break;
    dropTests(branch, slow);
  }
  return faultsAgainstReference(runs);
}

async function casesOf(branch: string, program: string, { env, signal }: BuildState): Promise<TestCase[]> {
  const { cases, problem, output } = await runBranch({
    program,
    branch,
    env,
    seconds: BRANCH_SECONDS,
    signal,
  });
  if (problem) throw new NoResults(`${problem}: ${oneLine(output.slice(-SHOWN_CHARACTERS), Infinity)}`);
  return cases;
}

function droppedAmong(tests: Screened[]): string[] {
  return tests.filter((test) => !isKept(test)).map(({ name }) => name);
}
