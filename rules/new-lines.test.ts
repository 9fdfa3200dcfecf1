import fc from "fast-check";
import { expect, test } from "vitest";
import { newLines } from "./new-lines.js";

test("the new lines are those that occur more often than before, wherever the texts differ", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\r\n") });
  const linesOf = (lines) => lines.map((line) => line.trim()).filter(Boolean);
  const property = fc.property(text, text, text, text, (start, old, fresh, end) => {
    const [before, after] = [start + old + end, start + fresh + end];
    const expected = linesOf(after.split("\n"));
    for (const line of linesOf(before.split("\n")))
      if (expected.includes(line)) expected.splice(expected.indexOf(line), 1);
    const found = newLines(before, after);
    expect(linesOf(found).sort()).toEqual(expected.sort());
    const copies = (lines, line) => lines.filter((each) => each === line).length;
    const [given, all] = [before, after].map((each) => each.split(/\r?\n/));
    for (const line of found)
      expect(copies(found, line)).toBeLessThanOrEqual(copies(all, line) - copies(given, line));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
