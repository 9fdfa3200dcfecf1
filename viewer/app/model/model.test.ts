import { expect, test } from "vitest";
import { percent } from "./format.js";
import { highlightLines } from "./highlight.js";
import { processRows } from "./process-tree.js";
import { barsOf } from "./timeline.js";

test("highlighting keeps each line's text, also inside a comment of several lines", () => {
  const lines = highlightLines("src/a.ts", "/* <b>\r\n*/ const a = '\x1b';\n");
  expect(lines.map((tokens) => tokens.map(({ text }) => text).join(""))).toEqual([
    "/* <b>",
    "*/ const a = '\\x1b';",
  ]);
  expect(lines[1]).toContainEqual({ text: "const", className: "hljs-keyword" });
});

test("a process stands under its parent, also when events interleave and a pid is used again", () => {
  const exec = (id, pid, ppid) => ({ kind: "exec", id, pid, ppid });
  const exit = { kind: "exit", pid: 3, code: 1 };
  const rows = processRows([exec("a", 1), exec("b", 2), exec("c", 3, 1), exit, exec("d", 3, 2)]);
  expect(rows.map((row) => [row.exec.id, row.depth, row.exit?.code])).toEqual([
    ["a", 0, undefined],
    ["c", 1, 1],
    ["b", 0, undefined],
    ["d", 1, undefined],
  ]);
});

test("pooling a long run's turns loses no gap", () => {
  const turns = Array.from({ length: 2001 }, (_, number) => ({
    number,
    events: 1,
    gaps: Number(number === 2000),
  }));
  expect(
    barsOf(turns, new Set(), 200)
      .map(({ gap }) => gap)
      .indexOf(true),
  ).toBe(199);
});

test("a score is never rounded to perfect or to nothing", () => {
  expect([0, 0.001, 0.999, 1].map(percent)).toEqual(["0%", "1%", "99%", "100%"]);
});
