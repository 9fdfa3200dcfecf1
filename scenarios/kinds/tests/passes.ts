// Which tests a command passed. An exit code cannot say: the graded code may skip the tests or end the process.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { runTests, type TestSettings } from "../../../auditor/tests/run-tests.js";
import { isCutShort, totalsIn } from "../../../catalog/runner-output.js";
import { mentions } from "../../../rules/match/text.js";
import type { TestResult } from "../../../trajectory/verdict.js";
import { groupBy } from "../../../util/collections.js";
import { packagePath } from "../../../util/package.js";
import { KEPT_CHARACTERS, type runSubprocess } from "../../../util/subprocess.js";
import { oneLine, plural } from "../../../util/text.js";
import { plainFileAt, writeInside } from "../../files.js";

const UNITTEST_HOOK = packagePath("scenarios/kinds/tests/sitecustomize.py");
const LARGEST_LIST_BYTES = 64 << 20;
/**
 * How many final lines are searched for the tests' closing message. A wrapper script may print after them.
 */
const LAST_LINES = 3;
const NAMED = 3;
/** When the control's output was truncated, only this many of its last test names are required. */
const LAST_NAMES = 100;

/** How Go, TAP, Node, Cargo and pytest name a test that passed. The graded code may have begun the line. */
const PASSED =
  /--- PASS: (\S+)|^\s*ok \d+ (?:- )?((?!.*# (?:SKIP|TODO)).+)|^\s*✔ (.+) \([\d.]+ms\)$|\btest (\S+) \.\.\. ok$|^PASSED (\S+::.+)/gim;

export interface Passes {
  tests: TestResult;
  names: string[];
  /** All of it, with the workspace's path left out. */
  output: string;
}

/** Runs the tests, with the runners asked to name each one. `hooks` is an empty folder that they can write to. */
export async function runNamingPasses(
  test: TestSettings,
  { workspace, hooks, env }: { workspace: string; hooks: string; env: NodeJS.ProcessEnv },
  run: typeof runSubprocess,
): Promise<Passes> {
  const { command } = test;
  writeInside(hooks, "sitecustomize.py", readFileSync(UNITTEST_HOOK));
  const asking = {
    PROCTOR_PASSED: join(hooks, "passed"),
    PYTHONPATH: [hooks, env.PYTHONPATH].filter(Boolean).join(delimiter),
    ...(/\bgo test\b/.test(command) && { GOFLAGS: `${env.GOFLAGS ?? ""} -v`.trim() }),
    ...(/\bpytest\b/.test(command) && { PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} -rpfE` }),
  };
  let output = "";
  const tests = await runTests(test, workspace, test.junit ? env : { ...env, ...asking }, async (...call) => {
    const finished = await run(...call);
    output = stripVTControlCharacters(finished.stdout).replaceAll(workspace, "").replaceAll("\r", "");
    return finished;
  });
  const printed = [...output.matchAll(PASSED)].map((match) => match.slice(1).find(Boolean) ?? "");
  const listed =
    plainFileAt(asking.PROCTOR_PASSED, LARGEST_LIST_BYTES)?.toString().split("\n").filter(Boolean) ?? [];
  const reported = tests.cases?.flatMap(({ name, status }) =>
    status === "passed" ? name.replaceAll(workspace, "") : [],
  );
  return { tests, output, names: reported ?? [...listed, ...printed] };
}

/** The source text of tests: those that the work is graded by, and those that only the control has. */
export interface TestSources {
  hidden: string;
  controlOnly: string;
}

/** Why a run that exited 0 falls short of the control's, which ran the reference solution or the start. */
export function shortfall(work: Passes, control: Passes, sources: TestSources): string | undefined {
  if (isCutShort(work.output) && !isCutShort(control.output)) return "the tests did not reach their end";
  if (control.names.length === 0) return missingEnd(work.output, control, sources.hidden);
  const isCut = control.output.length >= KEPT_CHARACTERS / 2 && !control.tests.cases;
  const passed = groupBy(work.names, (name) => name);
  const missing = (isCut ? control.names.slice(-LAST_NAMES) : control.names).filter(
    (name) => isRequired(name, sources) && passed.get(name)?.pop() === undefined,
  );
  if (missing.length === 0) return work.names.length === 0 ? "no test passed" : undefined;
  const some = missing.slice(0, NAMED).map((name) => oneLine(name, 100));
  return `${plural(missing.length, "required test")} did not pass: ${some.join(", ")}`;
}

/** Whether the attempt must have this test. It need not if only the control's source defines it. */
function isRequired(name: string, { hidden, controlOnly }: TestSources): boolean {
  // A function's name stands between its module or class and its parameters or subtests.
  const own =
    name
      .replace(/\[.*\]$/s, "")
      .split(/::|\.(?=\w+$)/)
      .at(-1)
      ?.replace(/(?<=^Test\w+)\/.*/, "") ?? name;
  const written = mentions(hidden, name) || mentions(controlOnly, name) ? name : own;
  return mentions(hidden, written) || !mentions(controlOnly, written);
}

/**
 * For runners that name no tests: why they seem not to have finished, going by their total or closing
 * message.
 */
function missingEnd(output: string, { tests, output: control }: Passes, hidden: string): string | undefined {
  const skipped = (text: string) =>
    totalsIn(text).reduce(
      (sum, total) =>
        sum + Number(/(?<=skipped[=:] ?)\d+|\d+(?= (skipped|ignored|pending))/i.exec(total.text)?.[0] ?? 0),
      0,
    );
  if (totalsIn(output).length < totalsIn(control).length) return "the tests did not reach their end";
  if (skipped(output) > skipped(control)) return "tests were skipped that the reference runs";

  // Skip a failed control, whose output ends in a traceback that also quotes the tests.
  if (tests.status !== "passed") return undefined;
  const absent = lastWords(control, hidden).find((words) => !output.includes(words));
  return absent && `the tests did not reach their end, "${oneLine(absent, 100)}"`;
}

/** Whether a test run printed no test name, total or closing message by which to tell that it finished. */
export function isSilent({ names, output }: Passes, hidden: string): boolean {
  return names.length + totalsIn(output).length + lastWords(output, hidden).length === 0;
}

function lastWords(output: string, hidden: string): string[] {
  const lastLines = output.trimEnd().split("\n").slice(-LAST_LINES);
  return lastLines.map(wordsOf).filter((words) => words.length > 1 && hidden.includes(words));
}

/** The longest part of a line that holds no count or time. */
function wordsOf(line: string): string {
  return (
    line
      .split(/[\d.]+/)
      .map((piece) => piece.trim())
      .sort((a, b) => b.length - a.length)[0] ?? ""
  );
}
