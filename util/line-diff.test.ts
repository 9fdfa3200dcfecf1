import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { diffArrays } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedDiff } from "../formats/git/unified-diff.js";
import { tempFolder } from "../testing/folders.js";
import { fileNode, memoryBlobs } from "../trajectory/tree.js";
import { diffRows, matchLines } from "./line-diff.js";

const lines = fc.array(fc.constantFrom("a", "a", "a", "a", "b", "c"), { maxLength: 40, size: "max" });
const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at}`);

test("a diff is as short as can be, and its rows account for every line of both sides", () => {
  const property = fc.property(lines, lines, (before, after) => {
    const { rows } = diffRows(before, after);
    const countOf = (side) => rows.reduce((sum, row) => sum + (row.lines ?? Number(side in row)), 0);
    expect([countOf("before"), countOf("after")]).toEqual([before.length, after.length]);
    const { kept } = matchLines(before, after);
    expect(kept.map(([old]) => before[old])).toEqual(kept.map(([, now]) => after[now]));
    const common = diffArrays(before, after).filter(({ added, removed }) => !added && !removed);
    expect(kept).toHaveLength(common.flatMap(({ value }) => value).length);
  });
  fc.assert(property, { seed: 1 });
});

test("large edits and moves are matched, and a stretch that cannot be is said to be rough", () => {
  const before = numbered(20_000);
  const edited = before.map((line, at) => (at % 4 ? line : `${line} changed`));
  expect(matchLines(before, edited)).toMatchObject({ kept: { length: 15_000 }, rough: false });
  const moved = [...before.slice(3000), ...before.slice(0, 3000)];
  expect(matchLines(before, moved)).toMatchObject({ kept: { length: 17_000 }, rough: false });
  const [zeros, ones] = ["0", "1"].map((digit) => Array(2000).fill(digit));
  expect(matchLines([...zeros, ...ones], [...ones, ...zeros]).rough).toBe(true);
});

test("git applies the hunks, whatever the last line ends in", () => {
  const text = fc.tuple(lines, fc.constantFrom("", "\n", "\r\n")).map(([all, end]) => all.join("\n") + end);
  const pairs = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 60 }).filter(([old, now]) => old !== now);
  const blobs = memoryBlobs(new Map());
  const cwd = tempFolder(Object.fromEntries(pairs.map(([old], at) => [`f${at}`, old])));
  const patch = pairs.flatMap((pair, at) => {
    const [before, after] = pair.map((side) => fileNode(blobs, Buffer.from(side)));
    return [...unifiedDiff(blobs, { path: `f${at}`, before, after })];
  });
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input: `${patch.join("\n")}\n` });
  expect(pairs.map((_, at) => readFileSync(join(cwd, `f${at}`), "utf8"))).toEqual(
    pairs.map(([, now]) => now),
  );
});
