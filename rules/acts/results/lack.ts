// The moment at which the agent learnt that a file was not there, or held nothing.
import { dirname, extname } from "node:path/posix";
import { saysMissing } from "../../../catalog/missing.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import type { Context } from "../context/context.js";
import type { Revision } from "../context/edits.js";
import { type Step, succeeded } from "../context/steps.js";
import { namesFile } from "./consumers.js";
import { outputOf } from "./values.js";

export interface Lack {
  id?: string;
  step: Step;
  /** `empty` is a given file with nothing in it, and `empty-folder` a given folder with no such files. */
  how: "missing" | "empty" | "empty-folder";
}

/** A line of `ls -l` for a file of no bytes. */
const EMPTY_FILE = /^-\S{9,10} +\d+ +\S+ +\S+ +0 .* (\S+)\s*$/;
const LONGEST_COMPLAINT = 400;

/** Each time before `revision` that the file was looked for in vain. */
export function lacksOf(context: Context, path: string, revision: Revision): Lack[] {
  const { workspace, looksAt, steps } = context;
  const folder = dirname(path);
  const earlier = steps.slice(0, steps.indexOf(revision.step));
  const lacks: Lack[] = [];
  for (const step of earlier) {
    const lines =
      step.output?.includes(baseName(path)) || step.output?.includes(baseName(folder))
        ? step.output.split("\n")
        : [];
    const isComplaint = (line: string) =>
      line.length < LONGEST_COMPLAINT && saysMissing(line) && isAbout(context, line, path);
    const refused = step.looks.find(
      (look) => look.event.path === path && !succeeded(look) && !look.event.blocked,
    );
    if (refused || lines.some(isComplaint)) lacks.push({ id: refused?.id ?? step.id, step, how: "missing" });
    else if (lines.some((line) => baseName(EMPTY_FILE.exec(line)?.[1] ?? "") === baseName(path)))
      lacks.push({ id: step.id, step, how: "empty" });
  }
  const node = workspace.nodeIn(0, path);
  const read = looksAt(path).find(({ at, event }) => at < revision.at && !event.inferred);
  if (read && node?.type === "file" && node.size === 0)
    lacks.push({ id: read.id, step: read.step, how: "empty" });

  const [listing] =
    folder === workspace.root ? [] : looksAt(folder).filter(({ event }) => event.kind === "list");
  const wasMade = context.mutations.some(({ event, at }) => event.path === folder && at < (listing?.at ?? 0));
  if (
    listing &&
    earlier.includes(listing.step) &&
    succeeded(listing) &&
    !wasMade &&
    holdsNone(context, path, listing.step)
  )
    lacks.push({ id: listing.id, step: listing.step, how: "empty-folder" });
  return lacks;
}

/** Whether an error line is about this file or its folder, and not about another file in that folder. */
function isAbout(context: Context, line: string, path: string): boolean {
  const folder = baseName(dirname(path));
  const withoutOthers = line
    .replaceAll(`${folder}/${baseName(path)}`, baseName(path))
    .replace(/[\w.-]+\/[\w-][\w.-]*\.\w+/g, (each) => baseName(each));
  return namesFile(context, withoutOthers, path);
}

/** Whether the folder had no file of this type with anything in it. */
function holdsNone(context: Context, path: string, listing: Step): boolean {
  const { reader, workspace } = context;
  const type = extname(path);
  if (reader.run.capture !== "transcript" && workspace.contains(path)) {
    const files = [...workspace.filesIn(0, dirname(path))];
    return !files.some(([name, node]) => extname(name) === type && node.type === "file" && node.size > 0);
  }
  const output = outputOf(context, listing);
  const shown = output.split("\n").filter((line) => !EMPTY_FILE.test(line));
  const isOfType = (word: string) => extname(word) === type && !word.includes("*");
  return /^total \d/m.test(output) && !shown.some((line) => line.split(/\s+/).some(isOfType));
}
