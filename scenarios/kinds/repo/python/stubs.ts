import type { ReadSyntax } from "../../../../catalog/syntax.js";
import { ProctorError } from "../../../../util/error.js";
import { HOLE, type Target } from "../config.js";
import { applyEdits, reindent } from "./edits.js";
import { findFunction, functionsIn, indentOf, type PythonFunction } from "./functions.js";

/** Stands in for missing code. The file must still load, so that tests which do not need that code pass. */
const PLACEHOLDER = `raise NotImplementedError  # ${HOLE}`;

/** For a hole inside brackets, where no statement can stand. */
const VALUE_PLACEHOLDER = `NotImplemented  # ${HOLE}`;

const isCode = (line: string) => /^\s*[^\s#]/.test(line);

export const hasHole = (code: string) =>
  code.split("\n").some((line) => [PLACEHOLDER, VALUE_PLACEHOLDER, HOLE].includes(line.trim()));

/** A file as the task starts: `source` is the original, and `targets` are the task's functions in it. */
export function startingSource(python: ReadSyntax, source: string, targets: Target[]): string {
  const functions = functionsIn(python, source);
  const edits = targets.map((target) => {
    const original = findFunction(functions, target);
    return { ...original, text: stubOf(python, original, target) };
  });
  return applyEdits(source, edits);
}

/** One function as the task starts. */
export function stubOf(python: ReadSyntax, original: PythonFunction, target: Target): string {
  const { stub, block, description } = target;
  if (stub) return withHoles(placed(python, stub, original), original, description);
  if (!block) return [original.head, ...hole(original.bodyIndent, description)].join("\n");

  const [first, last] = block;
  if (first <= original.line || first > last || last > original.lastLine)
    throw new ProctorError(
      `${target.file}: the block ${first}-${last} is not inside ${target.name} (lines ${original.line}-${original.lastLine})`,
    );
  const lines = original.text.split("\n");
  const taken = lines.slice(first - original.line, last - original.line + 1);
  lines.splice(first - original.line, taken.length, ...hole(indentOf(taken.find(isCode)), description));
  return lines.join("\n");
}

function hole(indent: string, description?: string, placeholder = PLACEHOLDER): string[] {
  const comments = description?.trim().split("\n") ?? [];
  return [...comments.map((line) => `${indent}# ${line}`.trimEnd()), indent + placeholder];
}

/** A stub at the indent of the original. */
function placed(python: ReadSyntax, stub: string, original: PythonFunction): string {
  const trimmed = stub
    .replace(/\r\n/g, "\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
  const secondLineOf = (code: string) => code.split("\n").filter(isCode)[1];
  // Only the first line has lost its indent, as when the text was stripped.
  if (/^\w/.test(trimmed) && secondLineOf(trimmed) === secondLineOf(original.text))
    return original.indent + trimmed;
  return reindent(python, trimmed, original.indent);
}

function withHoles(stub: string, original: PythonFunction, description?: string): string {
  const head = original.head.split("\n");
  let done: string[] = [];
  for (const line of stub.split("\n")) {
    if (line.trim() !== HOLE) {
      done.push(line);
      continue;
    }
    const comments = done.splice(done.findLastIndex(isCode) + 1);
    // Some published holes begin inside the signature, which a solution has to keep.
    if (done.length < head.length && original.head.startsWith(done.join("\n")) && isOpen(done))
      done = [...head];
    const indent = holeIndent(done.filter(isCode), indentOf(line), original);
    // Published stubs have their description at the margin.
    const aligned = comments.map((comment) => (comment.startsWith("#") ? indent + comment : comment));
    done.push(...aligned, ...hole(indent, description, isOpen(done) ? VALUE_PLACEHOLDER : PLACEHOLDER));
  }
  return done.join("\n");
}

const isOpen = (lines: string[]) => /^[^#]*[([{,]\s*$/.test(lines.at(-1) ?? "");

/** A published hole has no indent of its own, so it takes that of the original code in its place. */
function holeIndent(codeBefore: string[], own: string, { text, bodyIndent }: PythonFunction): string {
  if (own.startsWith(bodyIndent)) return own;
  const code = text.split("\n").filter(isCode);
  const previous = codeBefore.at(-1) ?? "";
  const next = code[codeBefore.length];
  if (next && code[codeBefore.length - 1]?.trim() === previous.trim()) return indentOf(next);
  return previous.trimEnd().endsWith(":") ? `${indentOf(previous)}    ` : bodyIndent;
}
