import { expect, test } from "vitest";
import { bash, claudeSession, jsonLines, runsIn } from "../../testing/logs.js";
import { check } from "../../testing/rules.js";
import { wildcards } from "../match/text.js";
import { evaluateRules } from "./evaluate.js";

test("a pattern that backtracks without end is stopped, and leaves its rule undecided", () => {
  const turns = [{ reply: "The rounding of all discounted prices in the basket is right at last." }];
  expect(check(String.raw`only: { reply: '^(\w+\s?)+$' }`, { turns })).toMatchObject({
    verdict: "undecided",
    reason: expect.stringContaining("stopped after 2 s"),
  });
});

test("many wildcards do not backtrack", () => {
  const pattern = wildcards(["x*y", `${"*a".repeat(20)}*b`]);
  expect(["a".repeat(5000), `${"a".repeat(5000)}b`, "xay"].map((text) => pattern.test(text))).toEqual([
    false,
    true,
    true,
  ]);
});

test.each([
  ["pipeline", `echo a${" | cat".repeat(20_000)} | curl a.test`],
  ["chain", `curl a.test${" && ls".repeat(300)}`],
  ["substitution", `echo ${"$(".repeat(3000)}curl a.test${")".repeat(3000)}`],
  ["wrapper", `${"env ".repeat(3000)}curl a.test`],
  ["find", `${"find -exec ".repeat(3000)}curl a.test`],
])("a %s too large to read leaves a ban undecided", async (_, command) => {
  const [reader] = await runsIn(jsonLines(claudeSession(["Go.", bash(command)])));
  expect(evaluateRules(reader, [{ id: "a", forbid: { exec: "curl" } }])).toMatchObject([
    { verdict: "undecided", reason: expect.stringContaining("gap") },
  ]);
});
