import { expect, test } from "vitest";
import { describeCall } from "../catalog/tools/describe-call.js";
import { oneLine, plural, sharedEnd, sharedStart } from "./text.js";

test("oneLine joins lines, and cuts between characters", () => {
  expect(oneLine(" a \r\n\n\tb\tc ")).toBe("a ⏎ b c");
  expect(oneLine("ab😀😀", 4)).toBe("ab…");
  expect(oneLine(`a${" ".repeat(1_000_000)}b`, 3)).toBe("a …");
});

test("plural groups the digits of a large count", () => {
  expect([1, 999, 1000].map((count) => plural(count, "run"))).toEqual(["1 run", "999 runs", "1,000 runs"]);
});

test.each([
  ["Bash", { command: "ls" }, "$ ls"],
  ["Grep", { pattern: "TODO", path: "/repo/src" }, "Grep TODO src"],
  ["count", { from: 1 }, 'count {"from":1}'],
])("a call of %s is described by what it is aimed at", (name, input, expected) => {
  expect(describeCall({ name, input }, "/repo", "$ ")).toBe(expected);
});

test.each([0, 1, 31, 32, 33, 1023, 1024, 1057, 5000])("two texts share a start or an end of %d", (length) => {
  const same = "ab→".repeat(length).slice(0, length);
  const others = [
    ["x".repeat(2000), "y".repeat(2000)],
    ["", "y"],
    ["x", ""],
    ["", ""],
  ];
  for (const [a, b] of others)
    expect([sharedStart(same + a, same + b), sharedEnd(a + same, b + same)]).toEqual([length, length]);
});
