// Whether tests that exited 0 ran to their end. The code under test can end their process with that code too.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { posix } from "node:path";
import { belongsToTests, hasCheckingName, hasTestName, isCode } from "../../catalog/file-roles.js";
import { type Exec, readingsOf } from "../../catalog/programs/unwrap.js";
import { isCutShort, resultsIn, totalsIn } from "../../catalog/runner-output.js";
import { alwaysGivesTotal, runnerOf } from "../../catalog/runners.js";
import { newLines } from "../../rules/new-lines.js";
import { changesBetween, FINAL, textOf, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { walkTree } from "../../trajectory/tree.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { makeTemporaryFolder } from "../../util/temporary.js";
import { quoteCommand } from "../../util/text.js";
import { addEndMarks, canBeMarked, markInlineTest } from "./end-marks.js";
import { type GuardedTest, runGuardedTests, type Where } from "./guarded-tests.js";

/** Code that might exit the process. A match only decides whether to run the tests a second time. */
const MAY_END_A_PROCESS = /exit|\b(halt|quit|exec\w*)\s*\(/i;
/** Node's runner counts a file as one test that passed if it exits 0 without reporting any. */
const FILE_AS_TEST = /^(ok \d+ -|✔) .*\.[cm]?[jt]s( \([\d.]+ms\))?$/m;

type Command = { argv: string[]; readings: string[][]; cwd?: string };

interface Observed {
  result: TestResult;
  /** All that was printed, and the commands that exited 0, each in all its readings. */
  output: string;
  started: Command[];
}

/** As `runGuardedTests`, but tests that exit 0 before their end give an `error`. */
export async function runTestsToTheirEnd(
  reader: RunReader,
  test: GuardedTest,
  where: Where,
): Promise<TestResult> {
  const first = await observe(reader, test, where);
  const reason =
    first.result.status === "passed" && (await earlyEnd(reader, { ...test, rules: undefined }, first));
  return reason
    ? { ...first.result, status: "error", reason: `the command exited 0, but ${reason}` }
    : first.result;
}

async function observe(reader: RunReader, test: GuardedTest, where: Where): Promise<Observed> {
  const commandOf = (exec: Exec & { cwd?: string }) => ({
    argv: [...exec.argv],
    cwd: exec.cwd,
    readings: readingsOf(exec).map(({ argv }) => argv),
  });
  // Portable capture may not see the command itself.
  const seen = { output: "", started: [commandOf({ argv: test.command.split(/\s+/) })] };
  const running = new Map<number | null, Exec[]>();
  const result = await runGuardedTests(reader, test, {
    ...where,
    onOutput: (output) => Object.assign(seen, { output }),
    onSeen(event) {
      const execs = running.get(event.pid) ?? [];
      if (event.kind === "exec" && event.outcome === "ok") running.set(event.pid, [...execs, event]);
      if (event.kind === "exit" && running.delete(event.pid) && event.code === 0)
        seen.started.push(...execs.map(commandOf));
    },
  });
  return { ...seen, result };
}

async function earlyEnd(reader: RunReader, test: GuardedTest, first: Observed): Promise<string | undefined> {
  const { result, output, started } = first;
  const readings = started.flatMap((command) => command.readings);
  const unfinished = "its runner did not get to the end of the tests";
  if (isCutShort(output)) return unfinished;
  const isReported =
    result.cases !== undefined ||
    resultsIn(output).some(({ kind, isDistinct }) => kind === "test" && isDistinct);
  const mayExit = addsAnExit(reader);
  // Go says "ok" for a package whatever ended it with 0.
  const isGo = readings.some(([program, action]) => program === "go" && action === "test");
  if (isReported && !mayExit && !isGo && !FILE_AS_TEST.test(output)) return undefined;

  // A missing total suggests an early exit only if the original files print one, since flags can silence it.
  if (readings.some(alwaysGivesTotal)) {
    const before = await observe(reader, test, { turn: 0 });
    const lacksTotal = totalsIn(output).length < totalsIn(before.output).length;
    if (lacksTotal && !(await endAlone(reader, test, started))) return unfinished;
  }

  if (mayExit && !isReported && (await endsInlineTest(reader, test, started)))
    return "the test that is written into it did not run to its end";

  const files = [...walkTree(reader, treeAt(reader, FINAL))].map(([path]) => path).filter(isCode);
  const tests = files.filter((file) => hasTestName(file) || hasCheckingName(file));
  const scripts = tests.filter((file) => started.some((command) => runsAsScript(command, file)));
  const compiled = mayExit ? tests.filter((file) => started.some((command) => compiles(command, file))) : [];
  const programs = [...scripts, ...compiled].filter(canBeMarked);
  if (programs.length === 0 && !isGo) return undefined;
  let marks: ReturnType<typeof addEndMarks> | undefined;
  const marksIn = makeTemporaryFolder("proctor-ends-", "/tmp");
  const command = isGo ? `export GOFLAGS="$GOFLAGS -v"; ${test.command}` : test.command;
  const again = await observe(
    reader,
    { ...test, command },
    {
      edit(copy) {
        marks = addEndMarks(copy, programs, [...programs, ...files.filter(belongsToTests)], marksIn);
      },
    },
  );
  const ended = marks?.endedIn(again.output) ?? [];
  rmSync(marksIn, { recursive: true, force: true });
  // If the second run fails, the copy or the end marks may be the cause, so it proves nothing.
  if (!marks || again.result.status !== "passed") return undefined;
  if (isCutShort(again.output, isGo)) {
    // A package's own `TestMain` may leave without running anything.
    const before = isGo && !mayExit ? await observe(reader, { ...test, command }, { turn: 0 }) : undefined;
    if (!before || !isCutShort(before.output, isGo)) return unfinished;
  }
  // A build may make programs that the command does not run.
  const mustEnd = compiled.some((file) => ended.includes(file)) ? scripts : programs;
  const missing = marks.marked.find((file) => mustEnd.includes(file) && !ended.includes(file));
  return missing && `${missing} did not run to its end`;
}

/** Whether each runner gives its total when it is run by itself. A command may show that only on a failure. */
async function endAlone(reader: RunReader, test: GuardedTest, started: Command[]): Promise<boolean> {
  const runners = started.flatMap(({ argv, readings, cwd }) =>
    cwd && readings.some(alwaysGivesTotal) && argv[1] !== "-c" ? commandIn(cwd, argv) : [],
  );
  for (const command of new Set(runners)) {
    const { result, output } = await observe(reader, { ...test, command, junit: undefined }, {});
    if (result.status !== "passed" || totalsIn(output).length === 0) return false;
  }
  return runners.length > 0;
}

/** Whether the code under test ends a test such as `python -c "assert …"`. */
async function endsInlineTest(reader: RunReader, test: GuardedTest, started: Command[]): Promise<boolean> {
  const mark = `/dev/null/${randomUUID()}`;
  const commands = started.flatMap(({ argv, cwd }) => {
    const marked = markInlineTest(argv, mark);
    return cwd && marked ? commandIn(cwd, marked) : [];
  });
  for (const command of new Set(commands)) {
    const { result, output } = await observe(reader, { ...test, command, junit: undefined }, {});
    if (result.status === "passed" && !output.includes(mark)) return true;
  }
  return false;
}

const commandIn = (cwd: string, argv: string[]) => `${quoteCommand(["cd", cwd])} && ${quoteCommand(argv)}`;

export function addsAnExit(reader: RunReader): boolean {
  return changesBetween(reader).some(
    ({ path, before, after }) =>
      isCode(path) &&
      newLines(textOf(reader, before) ?? "", textOf(reader, after) ?? "").some((line) =>
        MAY_END_A_PROCESS.test(line),
      ),
  );
}

const placeOf = (file: string, argv: string[]) =>
  argv.findIndex((word) => `/${posix.normalize(word)}`.endsWith(`/${file}`) || word === posix.basename(file));

/** Whether a command executes the file. Linters, test runners, `node --check` and `sh -n` do not count. */
function runsAsScript({ argv, readings }: Command, file: string): boolean {
  const at = placeOf(file, argv);
  const isRun = readings.some(([program]) => program === posix.basename(file));
  return at >= 0 && isRun && !argv.slice(0, at).some((word) => /^(--check|-[nc])$/.test(word));
}

function compiles({ argv, readings }: Command, file: string): boolean {
  const builds = (words: string[]) =>
    runnerOf(words)?.kinds.includes("build") || /^(java |go run )/.test(words.join(" "));
  return /\.(c|cc|cpp|cxx|go|rs|java)$/.test(file) && placeOf(file, argv) >= 0 && readings.some(builds);
}
