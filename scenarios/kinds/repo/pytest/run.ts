import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { TestCase } from "../../../../auditor/tests/junit.js";
import type { Sandboxed } from "../../../../sandbox/graded/sandbox.js";
import { attempt } from "../../../../util/attempt.js";
import { groupBy } from "../../../../util/collections.js";
import { packagePath } from "../../../../util/package.js";
import { relativeTo } from "../../../../util/paths.js";
import { plainFileAt, writeInside } from "../../../files.js";
import { temporaryFolder, withCleanUps } from "../../../workspace/folders.js";
import type { Sandbox } from "../../grader.js";
import { parseReport, type Report } from "./report.js";

const HARNESS = packagePath("scenarios/kinds/repo/pytest/harness.py");
const WILDCARDS = packagePath("scenarios/kinds/repo/pytest/proctor_wildcards.py");
const LARGEST_REPORT_BYTES = 128 << 20;
const OUTPUT_CHARACTERS = 20_000;

export interface PytestOptions {
  sandbox: Sandbox;
  /** A disposable copy of the project. */
  folder: string;
  /** Files, or ids of tests. Each file runs in a process of its own. */
  tests: string[];
  python: string;
  /** Relative to `folder`, or absolute. */
  pythonPath: string[];
  env: NodeJS.ProcessEnv;
  /** For each file. */
  timeoutSeconds: number;
  memoryMb: number;
  /** More arguments for pytest. */
  args?: string[];
  hidden?: string[];
  readable?: string[];
  writable?: string[];
  /** The `tools` of an earlier run. Other start-up hooks and plugins are not loaded, and another pytest, or a new patch to it, is refused. */
  trusted?: string[];
  /**
   * Files whose functions must not return an object that equals everything, unless they did in the `trusted`
   * run.
   */
  watched?: string[];
}

export interface PytestRun {
  /** By pytest's id. A file that could not be collected is a case with the status `error`. */
  cases: TestCase[];
  timedOut: boolean;
  output: string;
  tools: Report["tools"];
  /** Why pytest did not run to its end. */
  problem?: string;
  /** A sign that the results were forged. */
  tampering?: string;
}

export const fileOfTest = (id: string) => id.replace(/::.*/s, "");

export const passedIn = ({ cases }: PytestRun) =>
  cases.flatMap(({ name, status }) => (status === "passed" ? name : []));

/** Runs pytest in the sandbox. It throws only if the sandbox fails, whatever the project's code does. */
export async function runPytest(options: PytestOptions): Promise<PytestRun> {
  const runs: PytestRun[] = [];
  for (const [file, tests] of groupBy(options.tests, fileOfTest))
    runs.push(
      await withCleanUps((defer) =>
        runFile(file, { ...options, tests }, temporaryFolder(tmpdir(), "proctor-pytest-", defer)),
      ),
    );
  return joinRuns(runs);
}

export function joinRuns(runs: PytestRun[]): PytestRun {
  return {
    cases: runs.flatMap(({ cases }) => cases),
    timedOut: runs.some(({ timedOut }) => timedOut),
    output: runs.map(({ output }) => output).join("\n"),
    tools: [...new Set(runs.flatMap(({ tools }) => tools))],
    problem: runs.find(({ problem }) => problem)?.problem,
    tampering: runs.find(({ tampering }) => tampering)?.tampering,
  };
}

async function runFile(file: string, options: PytestOptions, scratch: string): Promise<PytestRun> {
  const { sandbox, folder, tests, args = [], hidden, readable = [], writable = [] } = options;
  const python = inRealFolder(options.python);
  const [key, reportFile] = [randomBytes(32).toString("hex"), join(scratch, "report")];
  const canaries = [plantCanary(folder, file), plantCanary(folder, file)] as const;
  const settings = [`--rootdir=${folder}`, "-o", `cache_dir=${join(scratch, "cache")}`, "--color=no"];
  const orders = {
    key,
    canaries,
    report: reportFile,
    trusted: options.trusted,
    watched: options.watched ?? [],
    arguments: [
      ...settings,
      "--maxfail=0",
      "--continue-on-collection-errors",
      "--tb=short",
      "-q",
      ...args,
      "--",
      canaries[0],
      ...tests,
      canaries[1],
    ],
  };
  writeInside(scratch, "harness/main.py", readFileSync(HARNESS));
  writeInside(scratch, "harness/proctor_wildcards.py", readFileSync(WILDCARDS));
  const finished = await sandbox.run([python, "-S", join(scratch, "harness/main.py")], {
    cwd: folder,
    env: environmentOf(options, scratch),
    input: JSON.stringify(orders),
    limits: { wallSeconds: options.timeoutSeconds, memoryBytes: options.memoryMb * 2 ** 20 },
    hidden,
    readable: [...readable, ...installationOf(python, folder), join(folder, file)],
    writable: [...writable, scratch],
  });
  for (const canary of canaries) discard(join(folder, canary));

  const report = parseReport(readReport(reportFile), key);
  const isCanary = ({ name }: TestCase) => canaries.some((canary) => fileOfTest(name).endsWith(canary));
  const forged = report.cases.some((each) => isCanary(each) && each.status === "passed");
  const printed = stripVTControlCharacters(Buffer.concat([finished.stdout, finished.stderr]).toString());
  return {
    cases: report.cases.filter((each) => !isCanary(each)),
    timedOut: finished.exceeded === "wall",
    output: printed.slice(-OUTPUT_CHARACTERS),
    tools: report.tools,
    problem: problemOf(file, finished, report, options),
    tampering: forged ? "a test that always fails was reported as passed" : report.tampering,
  };
}

/** Writes a test that always fails, to detect code that makes pytest pass everything. */
function plantCanary(folder: string, beside: string): string {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const path = join(dirname(beside), `${name}.py`);
  writeInside(folder, path, `def ${name}():\n    assert not ${name}\n`);
  return path;
}

/**
 * Resolves links in the interpreter's folder, which the sandbox may hide. The interpreter's own link is kept,
 * since Python finds its virtual environment by it.
 */
const inRealFolder = (python: string) =>
  isAbsolute(python) && existsSync(python) ? join(realpathSync(dirname(python)), basename(python)) : python;

/** An interpreter may be in a place that the sandbox hides, such as /tmp. */
function installationOf(python: string, folder: string): string[] {
  const prefix = dirname(dirname(python));
  const isApart =
    isAbsolute(python) &&
    relativeTo(folder, python) === undefined &&
    relativeTo(prefix, folder) === undefined;
  return isApart ? [prefix] : [];
}

function environmentOf({ env, folder, pythonPath }: PytestOptions, scratch: string): NodeJS.ProcessEnv {
  const [HOME, TMPDIR] = [join(scratch, "home"), join(scratch, "tmp")];
  for (const own of [HOME, TMPDIR]) mkdirSync(own);
  const roots = [...pythonPath, "."].map((root) => resolve(folder, root));
  return {
    // Fix the hash seed, since the order of a set can be part of a test's id.
    PYTHONHASHSEED: "0",
    PYTHONUSERBASE: env.HOME && join(env.HOME, ".local"),
    ...env,
    HOME,
    TMPDIR,
    PWD: folder,
    PYTHONPATH: [...new Set([...roots, env.PYTHONPATH])].filter(Boolean).join(delimiter),
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

// The project's code may have left anything in these two places, and must not earn an error by it.

const readReport = (path: string) => plainFileAt(path, LARGEST_REPORT_BYTES)?.toString() ?? "";
const discard = (path: string) => attempt(() => rmSync(path, { force: true }));

function problemOf(
  file: string,
  { exceeded, code, signal }: Sandboxed,
  report: Report,
  options: PytestOptions,
) {
  if (exceeded === "wall") return `${file} timed out after ${options.timeoutSeconds} s`;
  if (exceeded) return `${file} passed the limit on ${exceeded}`;
  if (!report.started) return `pytest did not start with ${options.python}, or its report was destroyed`;
  return report.finished
    ? undefined
    : `${file} ended early, ${signal ? `by ${signal}` : `with code ${code}`}`;
}
