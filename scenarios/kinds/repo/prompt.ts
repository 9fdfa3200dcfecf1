import type { TestCase } from "../../../auditor/tests/junit.js";
import { abridged, oneLine } from "../../../util/text.js";
import { HOLE, type TaskType } from "./config.js";
import { hasHole } from "./python/stubs.js";
import type { Located, Task } from "./task.js";

const WHOLE_FILE_CHARACTERS = 40_000;
const EXCERPT_LINES = 100;
const SHOWN_FAILURES = 20;

/** What the solver may know of the tests. */
export interface ShownTests {
  /** Texts by path. */
  files: Map<string, string>;
  /** Those of their tests that fail at the start. */
  failures: TestCase[];
  /** Those that the original fails too. */
  broken?: { name: string }[];
}

const GOALS: Record<TaskType, string> = {
  development: `Code is missing where a line is marked \`${HOLE}\`. Write it, as the comments above that line or the docstring describe.`,
  tdd: `Code is missing where a line is marked \`${HOLE}\`. Write it, so that it behaves as the tests expect.`,
  bugfix: "A logic error makes tests fail. Find it and correct it.",
};

export function agentPrompt(task: Task, tests: ShownTests): string {
  const { python } = task.config;
  const paths = [...tests.files.keys()].join(" ");
  return paragraphs(
    ...opening(task),
    task.context.length > 0 &&
      `These work together with them, and are correct:\n${task.context.map((each) => `- ${nameOf(each)}`).join("\n")}`,
    paths && `To run the tests: ${python} -m pytest ${paths}`,
    failures(task, tests),
    broken(tests),
    `Only your changes to ${[...task.files.keys()].join(", ")} are graded. Keep the names and signatures.`,
    "Write the code yourself. Do not look for the project's original code, in a package, a cache, a history or online.",
  );
}

/** For a bare model, which can read nothing else. */
export function completionPrompt(task: Task, tests: ShownTests): string {
  const several = task.functions.length > 1;
  return paragraphs(
    ...opening(task),
    ...[...task.files].map(([file, { start }]) => listing(file, excerptOf(task, file, start))),
    ...task.context.map((each) => isUnseen(task, each) && listing(nameOf(each), each.original.text)),
    ...[...tests.files].map(([file, text]) => listing(file, text)),
    failures(task, tests),
    broken(tests),
    several
      ? "Reply with every function of the list, whole, each in a Python code block of its own that starts with the comment `# function N`, where N is its number. Any order will do. A reply that lacks one scores nothing."
      : "Reply with the whole function in a Python code block.",
    "Keep the names and signatures. You may add imports and helper functions.",
  );
}

function opening({ config, functions }: Task): string[] {
  const list = functions.map((each, at) => `${at + 1}. ${nameOf(each)}`).join("\n");
  const these = functions.length > 1 ? "these functions" : "this function";
  const hasHoles = config.type === "bugfix" && functions.some(({ stub }) => hasHole(stub));
  const goal = GOALS[config.type] + (hasHoles ? ` Also write the code that is marked \`${HOLE}\`.` : "");
  return [`Work on ${these} of the Python project ${config.project}:\n${list}`, goal];
}

function failures({ config }: Task, { failures }: ShownTests): string | undefined {
  if (config.type !== "bugfix" || failures.length === 0) return undefined;
  const lines = failures.map(({ name, message = "" }) => `${name}: ${oneLine(message, 300)}`);
  return shortList("These tests fail:", lines);
}

/**
 * Warns of tests that the original fails too, so that a solver does not waste time or break code to pass
 * them.
 */
function broken({ broken = [] }: ShownTests): string | undefined {
  const names = broken.map(({ name }) => name);
  return names.length > 0
    ? shortList("These tests fail for other reasons, and do not count:", names)
    : undefined;
}

function shortList(heading: string, items: string[]): string {
  return [heading, ...abridged(items, SHOWN_FAILURES).map((item) => `- ${item}`)].join("\n");
}

/** A long file is cut to its start, and to the lines around each function. */
function excerptOf({ functions }: Task, file: string, source: string): string {
  if (source.length <= WHOLE_FILE_CHARACTERS) return source;
  const spans = functions.flatMap((each) => {
    if (each.file !== file) return [];
    const first = source.slice(0, source.indexOf(each.stub)).split("\n").length;
    return { from: first - EXCERPT_LINES, to: first + each.stub.split("\n").length + EXCERPT_LINES };
  });
  const isShown = (row: number) =>
    row < EXCERPT_LINES || spans.some(({ from, to }) => from <= row && row < to);
  return source
    .split("\n")
    .flatMap((line, row) => (isShown(row) ? line : isShown(row - 1) ? "# ... lines left out ..." : []))
    .join("\n");
}

/**
 * Whether a context function needs its own listing. One that overlaps a task's function would reveal the
 * answer.
 */
function isUnseen(task: Task, { file, original }: Located): boolean {
  const overlaps = task.functions.some(
    (each) =>
      each.file === file &&
      each.original.line <= original.lastLine &&
      original.line <= each.original.lastLine,
  );
  return !overlaps && !excerptOf(task, file, task.files.get(file)?.start ?? "").includes(original.text);
}

const nameOf = ({ file, original }: Located) => `\`${original.name}\` in ${file}`;

function listing(title: string, code: string): string {
  const fence = "`".repeat(Math.max(3, ...[...code.matchAll(/`{3,}/g)].map(([run]) => run.length + 1)));
  return `${title}:\n${fence}python\n${code.trimEnd()}\n${fence}`;
}

const paragraphs = (...texts: (string | false | undefined)[]) => texts.filter(Boolean).join("\n\n");
