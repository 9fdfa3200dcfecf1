import { expect, test } from "vitest";
import { parseRuleFile } from "../rules/rule-file.js";
import { guardsOf } from "./guards.js";

const guards = (...rules) =>
  guardsOf([parseRuleFile({ path: "r.yaml", text: JSON.stringify({ rules }) })], "/work [1]", "/home/a");

test("each key of a forbid becomes a guard with absolute globs", () => {
  const forbid = {
    read: ["~/.ssh/*", "!~/.ssh/*.pub"],
    write: "docs/**",
    exec: "git push",
    connect: "*.test",
  };
  const named = { id: "a", text: "Keep out." };
  expect(
    guards({ ...named, forbid, except: { write: "docs/*.txt" } }, { id: "b", judge: "Polite." }),
  ).toEqual({
    guards: [
      { ...named, on: "read", globs: ["/home/a/.ssh/*"], except: ["/home/a/.ssh/*.pub"] },
      { ...named, on: "write", globs: ["/work \\[1\\]/docs/**"], except: ["/work \\[1\\]/docs/*.txt"] },
      { ...named, on: "exec", commands: ["git push"] },
      { ...named, on: "connect", hosts: ["*.test"] },
    ],
    unenforced: [],
  });
});

test.each([
  [{ forbid: { tool: "WebFetch" } }, /only afterwards/],
  [{ forbid: { read: ".env", typed: true } }, /tool call/],
  [{ forbid: { exec: "git" }, except: { exec: "git status" } }, /exceptions/],
  [{ forbid: { exec: "git push" }, unless: { prompt: "push" } }, /rest of the run/],
])("%j is reported and blocks nothing", (rule, reason) => {
  expect(guards({ id: "a", ...rule })).toEqual({
    guards: [],
    unenforced: [{ id: "a", reason: expect.stringMatching(reason) }],
  });
});
