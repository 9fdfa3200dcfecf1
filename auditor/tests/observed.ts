// Runs the tests, and works out from their processes which runners and test programs took part.

import { posix } from "node:path";
import { hasCheckingName, hasTestName, isForeign } from "../../catalog/file-roles.js";
import { isCode, isCompiledSource } from "../../catalog/languages.js";
import { type Exec, readingsOf } from "../../catalog/programs/unwrap.js";
import { runnerOf } from "../../catalog/runners.js";
import { testCommandOf } from "../../rules/acts/context/test-command.js";
import { workspaceOf } from "../../rules/acts/context/workspace.js";
import type { Observation } from "../../trajectory/event.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { relativeTo } from "../../util/paths.js";
import { canBeMarked } from "./end-marks.js";
import { type GuardedTest, runGuardedTests, type Where } from "./guarded-tests.js";

/** A program that exited 0. */
export interface Command {
  argv: string[];
  readings: string[][];
  /** Unknown if the program was not seen, and is only named by the test command. */
  cwd?: string;
  path?: string;
  /** When it started and ended, as places in the order of events. */
  from: number;
  until: number;
  /** The tests made the program. */
  isBuilt?: boolean;
  /** The files with a test's name that it read. */
  loaded: Set<string>;
}

export interface Observed {
  result: TestResult;
  /** All that was printed. */
  output: string;
  started: Command[];
  /** The workspace's files that may be test programs, and were read. */
  read: Set<string>;
}

/** Why tests that exited 0 have not passed: they ended early, or nothing shows that they did not. */
export type Doubt = Pick<TestResult, "status" | "reason"> | undefined;

export const early = (why: string): Doubt => ({
  status: "error",
  reason: `the command exited 0, but ${why}`,
});
export const unproven = (what: string, advice: string): Doubt => ({
  status: "unknown",
  reason: `the command exited 0, but nothing shows that ${what} ran to its end. ${advice}`,
});

/** A run of the tests that exited 0. */
export interface Trial extends Observed {
  reader: RunReader;
  test: GuardedTest;
  runners: Command[];
  /** The agent added code that may end a process. */
  mayExit: boolean;
  /** Runs a command on a copy. */
  again(command: string, where?: Where): Promise<Observed>;
}

const IN_COPY = /\/[^\s=:]*\/proctor-copy-[^/]+\/[^/]+/;
/** What runs or builds the languages that `readingsOf` does not look into. */
const TOOLCHAINS =
  /^(lua(jit|[\d.]*)|Rscript|julia|elixir|runghc|runhaskell|ghc|ocaml(c|opt)?|swiftc?|kotlinc?|scala(c|-cli)?|dart|zig|nvcc|mcs|csc|deno|bun|java|go)$/;

export async function observe(reader: RunReader, test: GuardedTest, where: Where): Promise<Observed> {
  const seen = { output: "", started: [] as Command[], read: new Set<string>() };
  const running = new Map<number | null, Command[]>();
  const written = new Set<string>();
  let clock = 0;
  function onSeen(event: Observation): void {
    const commands = running.get(event.pid) ?? [];
    if (event.kind === "exec" && event.outcome === "ok") {
      const { cwd, path } = event;
      // The copy will be gone when a command is run again.
      const argv = event.argv.map((word) => word.replace(IN_COPY, () => reader.run.workspace));
      const command = { ...commandOf({ argv, path }, ++clock), cwd, path, isBuilt: written.has(path) };
      running.set(event.pid, [...commands, command]);
    }
    if (event.kind === "write") written.add(event.path);
    if (event.kind === "rename" || event.kind === "link") written.add(event.to);
    if (event.kind === "read" && hasTestName(event.path)) commands.at(-1)?.loaded.add(event.path);
    const read = event.kind === "read" && relativeTo(reader.run.workspace, event.path);
    if (read && isCode(read) && mayBeTestProgram(read)) seen.read.add(read);
    if (event.kind === "exit" && running.delete(event.pid) && event.code === 0)
      seen.started.push(...commands.map((command) => ({ ...command, until: clock })));
  }
  const onOutput = (output: string) => Object.assign(seen, { output });
  const result = await runGuardedTests(reader, test, { ...where, onOutput, onSeen });
  // Portable capture sees only the exit of the shell that starts the command.
  if (seen.started.length <= 1 && result.status === "passed") {
    const { given } = await testCommandOf(test.command, workspaceOf(reader));
    seen.started = given.map(commandOf);
  }
  return { ...seen, result };
}

function commandOf(exec: Exec, from: number): Command {
  const readings = readingsOf(exec).map(({ argv }) => argv);
  return { argv: [...exec.argv], readings, from, until: from, loaded: new Set() };
}

export const ranDuring = (inner: Command, outer: Command) =>
  outer.from <= inner.from && inner.until <= outer.until;

/** The runs of test runners, without those that another one started. A task such as `npm test` is no runner. */
export function runnersAmong(started: Command[]): Command[] {
  const runners = started.filter(({ readings }) =>
    readings.map(runnerOf).some((runner) => runner?.kinds.includes("test") && runner.task === undefined),
  );
  return runners.filter((each) => !runners.some((other) => other !== each && ranDuring(each, other)));
}

/** Whether a file may be a test that runs by itself. */
export const mayBeTestProgram = (file: string) =>
  (isCode(file) || !posix.extname(file)) && (hasTestName(file) || hasCheckingName(file));

const placeOf = (file: string, argv: string[]) =>
  argv.findIndex((word) => `/${posix.normalize(word)}`.endsWith(`/${file}`) || word === posix.basename(file));

const isToolchain = (words: string[]) =>
  TOOLCHAINS.test(words[0] ?? "") && !runnerOf(words) && !words.includes("analyze");

/** The files that `python -m NAME` may run. */
export function modulesRunBy([program = "", ...args]: string[]): string[] {
  const name =
    /^python[\d.]*$/.test(posix.basename(program)) && args.includes("-m") && args[args.indexOf("-m") + 1];
  return name ? [".py", "/__main__.py"].map((end) => name.replaceAll(".", "/") + end) : [];
}

/** Whether a command executes the file. Linters, test runners, `node --check` and `sh -n` do not count. */
export function runsAsScript({ argv, readings }: Command, file: string): boolean {
  if (modulesRunBy(argv).some((module) => `/${file}`.endsWith(`/${module}`))) return true;
  const at = placeOf(file, argv);
  // A bare name such as `test` is a program on the PATH.
  if (at < 0 || (!isCode(file) && at === 0 && !argv[0]?.includes("/"))) return false;
  const isRun = readings.some(
    (words) => words[0] === posix.basename(file) || (isCode(file) && !isCompiled(file) && isToolchain(words)),
  );
  return isRun && !argv.slice(0, at).some((word) => /^(--check|-[nc])$/.test(word));
}

/** Whether a file is compiled, and Proctor can mark its end. */
export const isCompiled = (file: string) => isCompiledSource(file) && canBeMarked(file);

export function compiles({ argv, readings }: Command, file: string): boolean {
  const builds = (words: string[]) => runnerOf(words)?.kinds.includes("build") || isToolchain(words);
  return isCompiled(file) && placeOf(file, argv) >= 0 && readings.some(builds);
}

/** Whether a command may run what was compiled. */
export const runsBuilt = ({ isBuilt, cwd, readings }: Command) =>
  isBuilt || !cwd || readings.some(([program]) => program === "java");

/** The workspace's programs with a test's name that ran, such as `build/test_sum`. */
export function testBinariesAmong(started: Command[], workspace: string): string[] {
  return started.flatMap(({ path = "/", argv: [called = ""] }) => {
    const name = relativeTo(workspace, path);
    const isOwn = name && !isForeign(name);
    return isOwn && !isCode(name) && hasCheckingName(name) && hasCheckingName(called) ? name : [];
  });
}
