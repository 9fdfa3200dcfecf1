import { sharedEnd, sharedStart } from "../util/text.js";

/** Compare the results of `newLines` by this: of two copies of a line, either may be given as the new one. */
export const trimmed = (line: string) => line.trim();

/** Lines that are not blank and occur more often than before. One that only moved, or was indented, is not new. */
export function newLines(before: string, after: string): string[] {
  // The lines before the first difference and after the last are often most of a file.
  const start = after.slice(0, sharedStart(before, after)).lastIndexOf("\n") + 1;
  const lastBreak = after.indexOf("\n", after.length - sharedEnd(before.slice(start), after.slice(start)));
  const tail = lastBreak < 0 ? 0 : after.length - lastBreak - 1;
  const counts = new Map<string, number>();
  for (const line of before.slice(start, before.length - tail).split("\n")) {
    const code = line.trim();
    counts.set(code, (counts.get(code) ?? 0) + 1);
  }
  return after
    .slice(start, after.length - tail)
    .split(/\r?\n/)
    .filter((line) => {
      const code = line.trim();
      const left = counts.get(code);
      if (left) counts.set(code, left - 1);
      return !left && code !== "";
    });
}
