import { stripVTControlCharacters } from "node:util";
import { failedTestsIn } from "../../catalog/runner-output.js";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import type { AuditSettings } from "../../trajectory/run.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { messageOf } from "../../util/error.js";
import { type Finished, runSubprocess } from "../../util/subprocess.js";
import { plural } from "../../util/text.js";
import type { TestCase } from "./junit.js";

export type TestSettings = NonNullable<AuditSettings["test"]> & {
  /** Proctor added `-v` to `go test`, so the lines on tests that pass are not kept. */
  madeVerbose?: boolean;
};

const DEFAULT_TEST_TIMEOUT_SECONDS = 600;
const OUTPUT_CHARACTERS = 8000;
const MESSAGE_CHARACTERS = 1000;
const GO_PROGRESS = /^(=== [A-Z]+ .*|\s*--- (PASS|SKIP): .*|PASS)\n/gm;
const SHELL_COULD_NOT_START_IT = [126, 127];

/** Runs the task's tests in `folder`. Whatever goes wrong is in the result; nothing is thrown. */
export async function runTests(
  { command, timeoutSeconds = DEFAULT_TEST_TIMEOUT_SECONDS, junit, madeVerbose }: TestSettings,
  folder: string,
  env: NodeJS.ProcessEnv = process.env,
  run = runSubprocess,
): Promise<TestResult> {
  const redactor = createRedactor(secretsIn(env));
  const started = performance.now();
  try {
    const readCases = junit ? (await import("./junit.js")).watchReports(folder, junit) : undefined;
    // Send stderr to stdout, so that the output keeps its order.
    const shell = ["/bin/sh", "-c", 'exec /bin/sh -c "$0" 2>&1', command];
    const finished = await run(shell, { cwd: folder, env, timeoutSeconds });
    const byExit = resultOfExit(finished, timeoutSeconds);
    const { output, cases, ...result } = redactor.value({
      ...(readCases ? withReport(byExit, readCases) : byExit),
      command,
      durationMs: Math.round(performance.now() - started),
      output: stripVTControlCharacters(finished.stdout),
    });
    // Cut only after redacting, or half a secret could be left.
    return {
      ...result,
      ...(result.status === "failed" && {
        failing: failingTests(cases, output.replaceAll(`${folder}/`, "")),
      }),
      output: (madeVerbose ? output.replace(GO_PROGRESS, "") : output).slice(-OUTPUT_CHARACTERS),
      cases: cases?.map(shortened),
    };
  } catch (error) {
    return redactor.value({ status: "error", command, reason: `could not be run: ${messageOf(error)}` });
  }
}

function failingTests(cases: TestCase[] = [], output: string): string[] {
  const reported = cases.filter(({ status }) => status === "failed" || status === "error");
  return reported.length > 0 ? reported.map(({ name }) => name) : failedTestsIn(output);
}

function resultOfExit({ code, signal, timedOut }: Finished, timeoutSeconds: number): TestResult {
  if (timedOut) return { status: "failed", timedOut, reason: `timed out after ${timeoutSeconds} s` };
  if (code === null) return { status: "failed", reason: `ended by ${signal}` };
  if (SHELL_COULD_NOT_START_IT.includes(code))
    return { status: "error", exitCode: code, reason: "a program was not found or is not executable" };
  return { status: code === 0 ? "passed" : "failed", exitCode: code };
}

/**
 * Applies a JUnit report. It can turn a pass into a failure (exit codes are easy to force), never the
 * reverse.
 */
function withReport(result: TestResult, readCases: () => TestCase[]): TestResult {
  const passed = result.status === "passed";
  let cases: TestCase[];
  try {
    cases = readCases();
  } catch (error) {
    return passed ? { ...result, status: "error", reason: messageOf(error) } : result;
  }
  const failures = cases.filter(({ status }) => status === "failed" || status === "error").length;
  if (passed && failures > 0) {
    const reason = `the command exited 0, but its report has ${plural(failures, "failure")}`;
    return { ...result, status: "failed", reason, cases };
  }
  if (passed && !cases.some(({ status }) => status === "passed"))
    return { ...result, status: "error", reason: "the report shows no test that ran", cases };
  return { ...result, cases };
}

function shortened(testCase: TestCase): TestCase {
  return { ...testCase, message: testCase.message?.slice(0, MESSAGE_CHARACTERS) };
}
