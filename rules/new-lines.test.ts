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
    expect(linesOf(newLines(before, after)).sort()).toEqual(expected.sort());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
