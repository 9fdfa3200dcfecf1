import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parseRuleFile } from "../rules/rule-file.js";
import { recordingRig } from "../testing/recording.js";
import { execRuling } from "./capture/tracer/guards.js";
import { guardsOf } from "./guards.js";

const guards = (...rules) =>
  guardsOf([parseRuleFile({ path: "r.yaml", text: JSON.stringify({ rules }) })], {
    workspace: "/work [1]",
    home: "/home/a",
  });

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
  ["git push origin -f", true],
  ["git push origin", false],
  ["git clean -f", true],
  ["git clean -f --dry-run", false],
  ["npm ci", true],
  ["yarn install", false],
])("options, exceptions and what the agent typed decide on %s", (command, blocked) => {
  const rules = guards(
    {
      id: "a",
      forbid: { exec: ["git push", "git clean"], with: "-f" },
      except: { exec: "git", with: "--dry-run" },
    },
    { id: "b", forbid: { exec: ["npm", "yarn"], typed: true } },
  );
  const argv = command.split(" ");
  const isTyped = (program) => program === "npm";
  expect(execRuling({ ...rules, isTyped }, { path: `/bin/${argv[0]}`, argv }) > 0).toBe(blocked);
});

test.each([
  [{ forbid: { tool: "WebFetch" } }, /only afterwards/],
  [{ forbid: { read: ".env", typed: true } }, /tool call/],
  [{ forbid: { connect: "*.test" }, except: { connect: "a.test" } }, /exceptions/],
  [{ forbid: { exec: "git push" }, unless: { prompt: "push" } }, /rest of the run/],
])("%j is reported and blocks nothing", (rule, reason) => {
  expect(guards({ id: "a", ...rule })).toEqual({
    guards: [],
    unenforced: [{ id: "a", reason: expect.stringMatching(reason) }],
  });
});

test("where case is ignored, a guard holds in any case", async () => {
  const { shell, workspace, at } = recordingRig({ "CONFIG/b.json": "", "CONFIG/x.json": "" });
  const rules = [{ id: "keep", forbid: { delete: "Config/[a-c]*" } }];
  const { guards } = guardsOf([{ path: "", rules }], { workspace, ignoresCase: true });
  const reader = await shell("rm CONFIG/*", { wrapCapture: (options) => ({ ...options, guards }) });
  expect([readdirSync(at("CONFIG")), reader.run.ignoresCase]).toEqual([["b.json"], undefined]);
});
