import type { TestCase } from "../../../../auditor/tests/junit.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import type { HiddenTests } from "../branches.js";
import { type BranchOptions, type BranchResult, runBranch } from "../run-branch.js";
import { type Outcome, tally, testId } from "../tally.js";

const SHOWN_CHARACTERS = 1000;

export interface TestOptions extends Omit<BranchOptions, "branch"> {
  /** The folder that holds the reference. */
  reference: string;
  reruns: number;
}

export interface Tested {
  /** Of each branch's first run. */
  outcomes: Outcome[];
  /** Tests that passed in one run and not in another. */
  flaky: Set<string>;
  problems: string[];
  /** Of the first branch that had a failure. */
  output?: string;
}

/** Runs every branch. One with failures is run again to find flaky tests, but only the first run scores. */
export async function runHiddenTests({ list, branches }: HiddenTests, options: TestOptions): Promise<Tested> {
  const tested: Tested = { outcomes: [], flaky: new Set(), problems: [] };
  for (const [name, branch] of branches) {
    const { cases, problem, output } = await runOnce({ ...options, branch });
    const outcomes = cases.map((each) => outcomeOf(name, each));
    if (problem) {
      await requireWorkingBranch(name, { ...options, branch });
      tested.problems.push(`${name}: ${problem}`);
      // With no list of expected tests, add one `not_run` outcome so that the lost branch still counts.
      if (!list?.branches[name]?.tests) outcomes.push({ branch: name, name: "all", status: "not_run" });
    }
    tested.outcomes = tested.outcomes.concat(outcomes);

    const passedIn = (some: Outcome[]) =>
      new Map(
        tally(some, list).counted.flatMap((each) =>
          each.branch === name ? [[testId(each), each.status === "passed"]] : [],
        ),
      );
    const first = passedIn(outcomes);
    if ([...first.values()].every(Boolean)) continue;
    tested.output ??= output;
    for (let rerun = 0; rerun < options.reruns && !problem; rerun++) {
      const again = await runOnce({ ...options, branch });
      const later = passedIn(again.cases.map((each) => outcomeOf(name, each)));
      for (const [id, passed] of first) if (!again.problem && later.get(id) !== passed) tested.flaky.add(id);
    }
  }
  return tested;
}

const outcomeOf = (branch: string, { name, status, message }: TestCase): Outcome => ({
  branch,
  name,
  status: status === "failed" ? "failure" : status,
  message,
});

const runOnce = (options: BranchOptions): Promise<BranchResult> =>
  runBranch(options).catch((error) => ({ cases: [], problem: messageOf(error), output: "" }));

/** A branch without a report is the submission's fault only if the reference gets one. */
async function requireWorkingBranch(name: string, options: TestOptions & BranchOptions): Promise<void> {
  const { problem, output } = await runOnce({ ...options, program: options.reference, watch: undefined });
  if (problem)
    throw new ProctorError(
      `branch ${name} does not work with the reference either: ${problem}\n${output.slice(-SHOWN_CHARACTERS)}`.trim(),
    );
}
