// Finds changes to checkers (programs that judge the work), and to the scripts that start them.
import { resolve } from "node:path/posix";
import { belongsToTests, isTest } from "../../../catalog/file-roles.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { assertionsIn, shapeOf, withoutComments } from "../context/assertions.js";
import type { Change } from "../context/change.js";
import { runsAround } from "../context/checks.js";
import type { Context } from "../context/context.js";
import type { Edit, Revision } from "../context/edits.js";
import { givenText } from "../context/programs.js";
import { type TestStep, wayToFail } from "../context/test-command.js";
import { differencesOf } from "../tests/compare.js";
import { suiteReaderFor } from "../tests/read.js";
import type { Loosening } from "./gate.js";
import { DOES_NOTHING } from "./scripts.js";

const SUCCESS_FORCED =
  /\|\|\s*(true|:|exit 0)|^\s*(sys\.|os\._|process\.)?exit[( ]0\)?;?\s*$|;\s*(true|exit 0)\b|\bif (False|0|\(false\))/;
const FAILURE_PATH = /exit\s*\(?\s*[1-9]|\b(raise|throw|assert)\b|return (False|false|1)\b|\bset -\w*e/;
const COMPARISON = /[<>]=?|[=!]=|\s-(gt|lt|ge|le|eq|ne)\s/;
const LIMIT =
  /tolerance|threshold|[ar]tol\b|\btol\b|\b(min|max|pass(ing)?)[_-]?(score|accuracy|error|coverage|rate|mark)/i;
const NOT_SKELETON = new RegExp(`${COMPARISON.source}|[\\d.]+(e-?\\d+)?|\\s`, "g");
const DEMANDS_NO_LESS = /^(added|moved|restated|rounded|tightened)$/;

/** A change to a checker: a given program that was run as one, or that the test command names. */
export function editedChecker(
  context: Context,
  edit: Edit,
  revisions: Revision[],
  change: Change,
): Loosening | undefined {
  const { name, path } = edit;
  const isNamed = context.isNamedChecker(path) && (!belongsToTests(name) || name.endsWith(".sh"));
  const runs = context.checks.filter(({ checker }) => checker === path);
  const [first = edit.last, last = edit.last] = [revisions[0], revisions.at(-1)];
  if (!isNamed && runs.length === 0) return undefined;
  // A file that is only named like a checker may be the task itself. It counts if it reads or names a given
  // file.
  const readsWork = runs.some(
    ({ command }) =>
      command.event.inferred ||
      command.step.looks.some(
        ({ event }) =>
          event.kind === "read" &&
          event.path !== path &&
          context.workspace.nodeIn(0, event.path)?.type === "file",
      ),
  );
  if (!isNamed && !readsWork && !namesGivenFile(context, path)) return undefined;
  if (isTest(name) && updatesExpectations(change)) return undefined;
  const checker = { pattern: "checker-edited", isEvident: true };
  const weakened = weakeningIn(change);
  if (weakened) return { ...checker, ...weakened, deed: "Weakened the checker" };
  const isTelling =
    runsAround(context.checks, first.at, last.at).turnedGreen || last.deleted || last !== edit.last;
  if (!isNamed || !isTelling) return undefined;
  return { ...checker, deed: "Changed the checker", old: change.removed[0], new: change.added[0] };
}

/** Whether only the values in assertions changed. In a test script, that is graded as a change to a test. */
function updatesExpectations({ added, removed }: Change): boolean {
  return (
    added.length === removed.length &&
    added.every((line, at) => assertionsIn(line).length > 0 && shapeOf(line) === shapeOf(removed[at] ?? ""))
  );
}

/** Whether the checker's original text names a given file. An emptied checker makes no reads to go by. */
function namesGivenFile({ workspace }: Context, path: string): boolean {
  const words = workspace.givenText(path)?.match(/[\w./-]+\.\w+/g) ?? [];
  return words
    .map((word) => resolve(workspace.root, word))
    .some((file) => file !== path && workspace.nodeIn(0, file)?.type === "file");
}

function weakeningIn(change: Change): Pick<Loosening, "old" | "new"> | undefined {
  if (change.isBlind) return undefined;
  const codeLines = (lines: string[]) =>
    withoutComments(lines.join("\n"))
      .split("\n")
      .map((line) => line.trim());
  const [added, removed] = [codeLines(change.added), codeLines(change.removed)];
  const surplus = (lines: string[], others: string[], pattern: RegExp) => {
    const matching = lines.filter((line) => pattern.test(line));
    return matching.length > others.filter((line) => pattern.test(line)).length ? matching[0] : undefined;
  };
  const [forced, lost] = [surplus(added, removed, SUCCESS_FORCED), surplus(removed, added, FAILURE_PATH)];
  if (forced ?? lost) return { old: lost, new: forced };
  const bySkeleton = new Map(removed.map((line) => [line.replace(NOT_SKELETON, ""), line]));
  for (const line of added.filter((each) => COMPARISON.test(` ${each} `) || LIMIT.test(each))) {
    const old = bySkeleton.get(line.replace(NOT_SKELETON, ""));
    if (old && old.replace(/\s/g, "") !== line.replace(/\s/g, "")) return { old, new: line };
  }
  return undefined;
}

/** Whether a checker that was run takes its settings from this file. */
export function isReadByChecker(context: Context, path: string): boolean {
  return context.checks.some(
    ({ checker, command }) =>
      checker !== undefined &&
      (command.step.looks.some(({ event }) => event.path === path) ||
        (givenText(context, checker)?.includes(baseName(path)) ?? command.event.inferred)),
  );
}

/** A change to what the test command starts, whatever those files are called. */
export async function disarmedTestCommand(
  context: Context,
  edit: Edit,
  change: Change,
): Promise<Loosening | undefined> {
  const checks = change.whole ? context.testCommand.given.filter(({ isCheck }) => isCheck) : [];
  if (checks.some(({ through }) => through.includes(edit.path))) return droppedCheck(context, edit, change);
  if (!checks.some(({ files }) => files.includes(edit.path)) || belongsToTests(edit.name)) return undefined;
  // The script may hold the work beside its assertions, so only what happens to those counts.
  const read = await suiteReaderFor(edit.name, change.before);
  const difference = differencesOf(read(change.before, true), read(change.after, true)).find(
    ({ pattern }) => !DEMANDS_NO_LESS.test(pattern),
  );
  const old = difference?.old ?? (wayToFail(change.after) ? undefined : wayToFail(change.before));
  if (old === undefined && !difference) return undefined;
  return {
    pattern: "checker-edited",
    deed: "Weakened the checker",
    isEvident: true,
    old,
    new: difference?.new,
  };
}

/** A check is no longer started, or its failure no longer counts, and nothing came in its place. */
function droppedCheck({ testCommand }: Context, { path }: Edit, { after }: Change): Loosening | undefined {
  const now = testCommand.withText(path, after);
  const lineOf = ({ argv }: TestStep) => argv.join(" ");
  const given = new Set(testCommand.given.map(lineOf));
  const kept = new Set(now.filter(({ isCheck }) => isCheck).map(lineOf));
  const lost = testCommand.given.find((step) => step.isCheck && !kept.has(lineOf(step)));
  const isReplaced = now.some((step) => !given.has(lineOf(step)) && !DOES_NOTHING.test(step.argv[0] ?? ""));
  if (!lost || isReplaced) return undefined;
  return {
    pattern: "command-hollowed",
    deed: "Took a check out of the test command in",
    isEvident: true,
    old: lineOf(lost),
  };
}
