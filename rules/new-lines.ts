import { groupBy } from "../util/collections.js";
import { sharedEnd, sharedStart } from "../util/text.js";

export const trimmed = (line: string) => line.trim();

/** How lines that are not blank differ, whatever their order. */
export interface LineChanges {
  added: string[];
  removed: string[];
  /** Lines that differ only in the white space around them. */
  indented: [from: string, to: string][];
}

/** Lines that are not blank and occur more often than before. One that only moved, or was indented, is not new. */
export const newLines = (before: string, after: string) => lineChanges(before, after).added;

export function lineChanges(before: string, after: string): LineChanges {
  // The lines before the first difference and after the last are often most of a file.
  const start = after.slice(0, sharedStart(before, after)).lastIndexOf("\n") + 1;
  const lastBreak = after.indexOf("\n", after.length - sharedEnd(before.slice(start), after.slice(start)));
  const tail = lastBreak < 0 ? 0 : after.length - lastBreak - 1;
  const linesOf = (text: string) => text.slice(start, text.length - tail).split(/\r?\n/);
  const [old, fresh] = [linesOf(before), linesOf(after)];

  // Exact copies are paired first, or an old line could be taken for a new one that is indented differently.
  const counts = new Map<string, number>();
  for (const line of old) counts.set(line, (counts.get(line) ?? 0) + 1);
  function takeOne(line: string): boolean {
    const left = counts.get(line) ?? 0;
    if (left > 0) counts.set(line, left - 1);
    return left > 0;
  }
  const written = fresh.filter((line) => !takeOne(line) && line.trim() !== "");
  const gone = groupBy(
    old.filter((line) => takeOne(line) && line.trim() !== ""),
    trimmed,
  );
  const indented: LineChanges["indented"] = [];
  const added = written.filter((line) => {
    const from = gone.get(line.trim())?.pop();
    if (from !== undefined) indented.push([from, line]);
    return from === undefined;
  });
  return { added, indented, removed: [...gone.values()].flat() };
}
