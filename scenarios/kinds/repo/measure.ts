import { createRedactor, secretsIn } from "../../../trajectory/redact.js";
import { ProctorError } from "../../../util/error.js";
import { oneLine } from "../../../util/text.js";
import type { GraderContext } from "../grader.js";
import type { RepoConfig } from "./config.js";
import type { BrokenTest } from "./details.js";
import { type PytestRun, passedIn } from "./pytest/run.js";
import type { Task } from "./task.js";
import { runTrial } from "./trial.js";

const SHOWN_CHARACTERS = 1000;
const MESSAGE_CHARACTERS = 200;

/**
 * Runs the tests on the original code and on the task's start. Both come before the agent, so that nothing it does
 * can turn a failure into an error.
 */
export async function measure(context: GraderContext<RepoConfig>, task: Task, hidden: string[]) {
  const originals = new Map([...task.files].map(([file, { original }]) => [file, original]));
  const reference = await runTrial(context, originals, { hidden });
  const passing = [...new Set(passedIn(reference))];
  const problem = reference.tampering ?? reference.problem ?? (passing.length === 0 && "no test passes");
  if (problem) throw new ProctorError(`with the original code, ${problem}${lastWords(reference)}`);

  const start = await runTrial(context, new Map(), { hidden });
  // If test ids changed, run the original again: no solution can pass a test whose id holds a time or random
  // value.
  const again = hasNewIds(start, reference) ? await runTrial(context, originals, { hidden }) : reference;
  const required = both(passing, passedIn(again));
  const baseline = both(required, passedIn(start));
  if (required.length === 0)
    throw new ProctorError("the tests' ids change from run to run. Give them fixed ids");
  if (baseline.length === required.length)
    throw new ProctorError("every test already passes at the start, so the task measures nothing");

  const failures = start.cases.filter(
    ({ name, status }) => status !== "passed" && (required.includes(name) || !isTest(name)),
  );
  return { required, baseline, failures, broken: brokenIn(reference, context.env), trusted: reference.tools };
}

/** Whether an id names a test, and not a file that pytest could not collect. */
const isTest = (id: string) => id.includes("::");

function both(ids: string[], others: string[]): string[] {
  const known = new Set(others);
  return ids.filter((id) => known.has(id));
}

function hasNewIds(run: PytestRun, earlier: PytestRun): boolean {
  const known = new Set(earlier.cases.map(({ name }) => name));
  return run.cases.some(({ name }) => isTest(name) && !known.has(name));
}

function brokenIn({ cases }: PytestRun, env: NodeJS.ProcessEnv): BrokenTest[] {
  const failed = cases.filter(({ status }) => status === "failed" || status === "error");
  return createRedactor(secretsIn(env))
    .value(failed)
    .map(({ name, message = "" }) => ({ name, message: oneLine(message, MESSAGE_CHARACTERS) }));
}

const lastWords = ({ output }: PytestRun) => output.trim() && `:\n${output.trim().slice(-SHOWN_CHARACTERS)}`;
