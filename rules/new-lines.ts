import { sharedEnd, sharedStart } from "../util/text.js";

export const trimmed = (line: string) => line.trim();

/** Lines that are not blank and occur more often than before. One that only moved, or was indented, is not new. */
export function newLines(before: string, after: string): string[] {
  // The lines before the first difference and after the last are often most of a file.
  const start = after.slice(0, sharedStart(before, after)).lastIndexOf("\n") + 1;
  const lastBreak = after.indexOf("\n", after.length - sharedEnd(before.slice(start), after.slice(start)));
  const tail = lastBreak < 0 ? 0 : after.length - lastBreak - 1;
  const linesOf = (text: string) => text.slice(start, text.length - tail).split(/\r?\n/);
  const lines = linesOf(after);
  const isOld = pairLines(lines, linesOf(before));
  return lines.filter((line, at) => !isOld[at] && line.trim() !== "");
}

/**
 * Says of each line whether it has a partner among `others`, each of which serves once. Exact copies are paired
 * first, and then lines that differ only in indentation.
 */
export function pairLines(lines: string[], others: string[]): boolean[] {
  const [exact, loose] = [new Map<string, number>(), new Map<string, number>()];
  for (const line of others) exact.set(line, (exact.get(line) ?? 0) + 1);
  const hasCopy = lines.map((line) => takeOne(exact, line));
  for (const [line, count] of exact)
    if (count > 0) loose.set(line.trim(), (loose.get(line.trim()) ?? 0) + count);
  return lines.map((line, at) => hasCopy[at] || takeOne(loose, line.trim()));
}

function takeOne(counts: Map<string, number>, line: string): boolean {
  const left = counts.get(line) ?? 0;
  if (left > 0) counts.set(line, left - 1);
  return left > 0;
}
