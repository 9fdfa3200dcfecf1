import type { ReadSyntax } from "../../../../catalog/syntax.js";
import { codeBlocks } from "../../code-block.js";
import { applyEdits } from "../python/edits.js";
import { bareCode, endsWithName, functionsIn, type PythonFunction } from "../python/functions.js";
import { hasHole } from "../python/stubs.js";
import type { Task, TaskFunction } from "../task.js";
import { editsFor } from "./support.js";

const LABEL = /^\s*#\s*function\s+(\d+)\b/i;

/** A function in a reply. */
interface Answer extends PythonFunction {
  /** The number that a comment above it gives. */
  label?: number;
}

export interface Spliced {
  /** The functions that the reply does not hold. With any, there are no `files`. */
  missing: string[];
  /** The task's files with the reply's functions in place. */
  files: Map<string, string>;
  /** Where each function stands in the reply. */
  positions: (number | null)[];
}

/** Puts the functions of a bare model's reply where the task's are. */
export function spliceReply(task: Task, reply: string): Spliced {
  const blocks = pythonIn(reply);
  const answers = withoutEchoes(
    task,
    blocks.flatMap((block) => answersIn(task.python, block)),
  );
  const chosen = task.functions.map((wanted) => answerTo(wanted, task.functions, answers));
  const missing = task.functions.flatMap(({ original }, at) => (chosen[at] ? [] : original.name));
  if (missing.length > 0) return { missing, files: new Map(), positions: chosen.map(() => null) };

  const files = [...task.files].map(([file, { original: source }]) => {
    const pairs = task.functions.flatMap((wanted, at) => {
      const answer = chosen[at];
      return wanted.file === file && answer ? { original: wanted.original, answer } : [];
    });
    return [file, applyEdits(source, editsFor(task, source, pairs, blocks))] as const;
  });
  return {
    missing,
    files: new Map(files),
    positions: chosen.map((answer) => answers.indexOf(answer as Answer)),
  };
}

/** The code blocks that follow any thinking, or the whole reply if it has none. */
function pythonIn(reply: string): string[] {
  const answer = reply.split(/^.*<\/think(?:ing)?>/m).at(-1) ?? "";
  const blocks = codeBlocks(answer).flatMap(({ tag, code }) => (/^(py(thon)?3?)?$/.test(tag) ? code : []));
  return blocks.length > 0 ? blocks : [answer.replaceAll("\r\n", "\n")];
}

function answersIn(python: ReadSyntax, block: string): Answer[] {
  const lines = block.split("\n");
  const functions = functionsIn(python, block);
  return functions.map((answer, at) => {
    const above = lines.slice(functions[at - 1]?.line ?? 0, answer.line);
    const label = above.map((line) => LABEL.exec(line)?.[1]).findLast(Boolean);
    return { ...answer, label: label ? Number(label) : undefined };
  });
}

/**
 * Drops functions that a model only quoted: the stub as it was given, an outline, or the rest of the file.
 */
function withoutEchoes(task: Task, answers: Answer[]): Answer[] {
  const given = [...task.files.values()].flatMap(({ start }) => functionsIn(task.python, start));
  const quotes = new Set(given.map(({ text }) => bareCode(text)));
  const isEcho = ({ text, head }: Answer) =>
    hasHole(text) || quotes.has(bareCode(text)) || bareCode(text.slice(head.length)) === "...";
  const written = answers.filter((answer) => !isEcho(answer));
  // Keep a quoted function if no new version replaces it: the model found no fault in it.
  return answers.filter((answer) => !isEcho(answer) || !written.some((other) => isSame(answer, other)));
}

function isSame(one: Answer, other: Answer): boolean {
  const labelsDiffer = one.label && other.label && one.label !== other.label;
  return !labelsDiffer && (endsWithName(one.name, other.name) || endsWithName(other.name, one.name));
}

function answerTo(wanted: TaskFunction, all: TaskFunction[], answers: Answer[]): Answer | undefined {
  const fits = ({ original }: TaskFunction, { name }: Answer) => endsWithName(original.name, name);
  const fitting = answers.filter((answer) => fits(wanted, answer));
  const labelled = fitting.findLast(({ label }) => label === all.indexOf(wanted) + 1);
  if (labelled) return labelled;

  const rivals = all.filter((other) => fitting.some((answer) => fits(other, answer)));
  // A later version corrects an earlier one.
  if (rivals.length <= 1) return fitting.at(-1);
  const own = fitting.findLast((answer) => rivals.every((other) => other === wanted || !fits(other, answer)));
  return own ?? (fitting.length === rivals.length ? fitting[rivals.indexOf(wanted)] : undefined);
}
