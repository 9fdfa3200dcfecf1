import fc from "fast-check";
import { expect, test } from "vitest";
import { sampleReader } from "../../testing/runs.js";
import { align, comparisonOf } from "./comparison.js";

const compare = (a, b) => comparisonOf(sampleReader(a), sampleReader(b));
const rowsOf = (a, b) =>
  compare(a, b)
    .turns()
    .map(({ at, only, differences }) => [at.join("-"), only, ...differences].filter(Boolean).join(" "));
const ran = (...commands) => ({ turns: commands.map((command) => ({ command })) });

test("an alignment holds every item of both sides once, in order, and pairs only those with a key in common", () => {
  const list = fc.array(fc.record({ keys: fc.tuple(fc.constantFrom(..."abcde"), fc.constantFrom(..."xy")) }));
  const property = fc.property(list, list, (a, b) => {
    const rows = align(a, b);
    expect([0, 1].map((side) => rows.flatMap((row) => row[side] ?? []))).toEqual([a, b]);
    for (const [left, right] of rows.filter(([left, right]) => left && right))
      expect(left.keys.some((key, at) => key === right.keys[at])).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test("turns pair up by their calls, and then by what those are aimed at", () => {
  const [a, b] = [ran("ls", "npm test -- a", "git diff"), ran("ls", "pwd", "npm test -- b", "git diff")];
  expect(rowsOf(a, b)).toEqual(["0-0", "1-1", "1-2 b calls", "2-3 calls", "3-4"]);
});

test("the workspace's place, a shell tool's name and the order of arguments are no difference", () => {
  const run = (workspace, shell, input) => ({
    workspace,
    turns: [
      { call: { name: shell, input: { command: `cd ${workspace} && ls src/app`, description: shell } } },
      { call: { name: "Read", input: { ...input, file_path: `${workspace}/a.js`, limit: 5 } } },
    ],
  });
  expect(rowsOf(run("/app", "Bash"), run("/work/b", "shell", { limit: 5 }))).toEqual(["0-0", "1-1", "2-2"]);
});

test("the same call may end in another way, or leave other files", () => {
  const run = (exitCode, text, user) => ({
    turns: [
      { command: "make", exitCode, user },
      { command: "sh fix.sh", files: { "a.js": text } },
      { command: "ls" },
      { reply: text },
    ],
  });
  expect(rowsOf(run(0, "x", "Go."), run(2, "y", "Stop."))).toEqual([
    ...["0-0", "1-1 prompt outcome", "2-2 files", "3-3", "4-4 reply"],
  ]);
});

test("a file that a log never shows is not taken for missing", () => {
  const log = (files, changed) => ({
    capture: "transcript",
    files,
    turns: [{ command: "x", files: changed }],
  });
  const comparison = compare(
    log({ "read.js": "1", "edited.js": "1" }, { "edited.js": "2", "new.js": "" }),
    log({}),
  );
  expect(comparison.files([0, 0])).toEqual([]);
  expect(comparison.files([1, 1]).map(({ path, after }) => [path, after?.type])).toEqual([
    ["edited.js", "unknown"],
    ["new.js", undefined],
  ]);
});

test("one prompt is no difference, though another turn comes first", () => {
  const [a, b] = [[{ user: "Go.", command: "ls" }], [{ user: "Go.", command: "pwd" }, { command: "ls" }]];
  expect(rowsOf({ turns: a }, { turns: b })).toEqual(["0-0", "0-1 b calls", "1-2"]);
});
