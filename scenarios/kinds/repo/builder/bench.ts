import { type RepoConfigInput, repoConfigSchema, type TaskType } from "../config.js";
import { joinRuns, passedIn } from "../pytest/run.js";
import { applyEdits } from "../python/edits.js";
import { indentOf } from "../python/functions.js";
import { type Located, loadTask, type Task } from "../task.js";
import { Dropped } from "./dropped.js";
import { type Project, runTestFile } from "./project.js";
import type { Candidate, Survey } from "./survey/survey.js";

/** Errors that a linter would find. They make a poor debugging task. */
const SLIP = /^(NameError|UnboundLocalError|ImportError|ModuleNotFoundError|SyntaxError|IndentationError)\b/;
/** Turns off pytest's tracebacks, which take longer to format than most failing tests take to run. */
const NO_TRACEBACKS = ["--tb=no"];

/** The timeout for changed code, which may loop for ever, given the seconds that the original took. */
const patienceFor = (seconds: number) => 30 + 10 * seconds;

/** One function of a task: masked, with a description or without, or replaced by a `stub` that has a bug. */
export interface Piece {
  candidate: Candidate;
  description?: string;
  stub?: string;
}

/** Of the tests that the original code passes, how many there are and how many passed. */
export interface Measure {
  total: number;
  passed: number;
}

export type Bench = ReturnType<typeof createBench>;

/** Tries changes to the project against its tests. */
export function createBench(project: Project, { testFiles }: Survey) {
  const measured = new Map<string, Promise<Measure>>();

  const taskOf = (type: TaskType, pieces: Piece[]) =>
    loadTask(repoConfigSchema.parse(configOf(project, type, pieces)), project.folder);

  async function test({ config }: Task, files: Map<string, string>) {
    const own = testFiles.filter(({ file }) => config.tests.includes(file));
    const runs = [];
    for (const { file, seconds } of own) {
      const timeoutSeconds = Math.min(project.timeoutSeconds, patienceFor(seconds));
      runs.push(await runTestFile({ ...project, timeoutSeconds }, file, { files, args: NO_TRACEBACKS }));
    }
    const run = joinRuns(runs);
    const required = new Set(own.flatMap(({ passing }) => passing));
    const passed = run.tampering ? 0 : passedIn(run).filter((id) => required.has(id)).length;
    return { run, required, passed };
  }

  async function measureStart(type: TaskType, pieces: Piece[]): Promise<Measure> {
    const task = await taskOf(type, pieces);
    const start = new Map([...task.files].map(([file, texts]) => [file, texts.start]));
    const { run, required, passed } = await test(task, start);
    const change = type === "bugfix" ? "with the bug" : "without the block";
    const results = run.cases.filter(({ name }) => required.has(name));
    if (run.timedOut) throw new Dropped(`${change}, the tests time out`);
    if (run.problem || run.tampering) throw new Dropped(`${change}, pytest does not finish`);
    if (results.length < required.size) throw new Dropped(`${change}, the code or its tests do not load`);
    if (passed === required.size) throw new Dropped(`${change}, every test still passes`);
    if (type === "bugfix" && results.some(({ message = "" }) => SLIP.test(message)))
      throw new Dropped("the bug is an unknown name or the like, and no error of logic");
    return { total: required.size, passed };
  }

  /** The baseline of a task. Throws `Dropped` unless its start loads and fails some test. */
  function measure(type: TaskType, pieces: Piece[]): Promise<Measure> {
    // A description is only a comment, so Development and TDD share their runs.
    const key = JSON.stringify(pieces.map(({ candidate, stub }) => [candidate.file, candidate.block, stub]));
    const known = measured.get(key) ?? measureStart(type, pieces);
    measured.set(key, known);
    return known;
  }

  /**
   * Whether the tests pass with the block replaced by `pass`. The mask cannot show that, since it raises an
   * error.
   */
  async function passesWithEmptyBlock(candidate: Candidate): Promise<boolean> {
    const task = await taskOf("tdd", [{ candidate }]);
    const { file, block } = candidate;
    const source = task.files.get(file)?.original ?? "";
    const text = `${indentOf(source.split("\n")[block.start - 1])}pass`;
    const emptied = applyEdits(source, [{ line: block.start, lastLine: block.end, text }]);
    const { required, passed } = await test(task, new Map([[file, emptied]]));
    return passed === required.size;
  }

  return { taskOf, test, measure, passesWithEmptyBlock };
}

export const placeOf = ({ file, original }: Located) => ({ file, name: original.name, line: original.line });

export function configOf(project: Project, type: TaskType, pieces: Piece[]) {
  return {
    kind: "repo",
    type,
    project: project.name,
    functions: pieces.map(({ candidate, description, stub }) => {
      const block: [number, number] = [candidate.block.start, candidate.block.end];
      return { ...placeOf(candidate), ...(stub ? { stub } : { block, description }) };
    }),
    tests: [...new Set(pieces.flatMap(({ candidate }) => candidate.tests))].sort(),
    python: project.python,
    pythonPath: project.pythonPath,
    timeoutSeconds: project.timeoutSeconds,
    copies: [project.origin],
  } satisfies RepoConfigInput;
}
