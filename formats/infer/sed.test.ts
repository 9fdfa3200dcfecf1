import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { applySed } from "./sed.js";

const TEXT = "def f(a):\n    return a + 1\n\ndef g(b):\n    return b|b\n";
const hasGnuSed = spawnSync("sed", ["--version"]).status === 0;

it.runIf(hasGnuSed).each([
  ["s/return/yield/", false],
  ["s/f(a)/f(a, c)/;s|b\\|b|&&|g", false],
  ["2s/\\(a\\) + \\([[:digit:]]\\)/\\2 - \\1\\n/", false],
  ["s/def (\\w+)/fn \\1/", true],
  ["/^def f/,/^$/d", false],
  ["2,3c\\    pass", false],
  ["/def g/i # note", false],
  ["$a\\\nend\\\n  more", false],
  ["1a\\\\tx", false],
])("agrees with GNU sed on %j", (script, extended) => {
  const real = spawnSync("sed", [...(extended ? ["-E"] : []), script], { input: TEXT, encoding: "utf8" });
  expect(applySed(script, extended, TEXT)).toBe(real.stdout);
});

it("gives up on a script that it does not know, or that would run for ever", () => {
  expect(applySed("N;P;D", false, TEXT)).toBeUndefined();
  expect(applySed("s/^(a+)+b/x/", true, `${"a".repeat(60)}\n`)).toBeUndefined();
});
