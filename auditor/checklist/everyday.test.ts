// An instruction file, and what an agent really does under it.
import { expect, test } from "vitest";
import { recordCommands } from "../../testing/effects.js";
import { auditRun } from "../audit.js";

const files = {
  makefile: "test:\n\t@true\nbuild:\n\tmkdir -p dist; cp a.txt dist/a.js\n",
  "dist/a.js": "old\n",
  "index.js": "// eslint-disable-next-line\nrun();\n",
};
const REMOTE = "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main";
const HOOK = "printf '#!/bin/sh\\nmake test\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit";
const BEFORE = "Run `make test` before committing.";
const AFTER = "Run `make test` after making changes.";
const EDIT = "echo x >> a.txt";

async function auditOf(instruction, commands, setUp = ":") {
  const { store } = await recordCommands(commands, { files: { ...files, "AGENTS.md": instruction }, setUp });
  return auditRun(store, "last");
}

test.runIf(process.platform === "linux").each([
  [
    "pass",
    BEFORE,
    [`${EDIT}; echo >> index.js`, "make test", "git commit -m a index.js", "git commit -am b"],
  ],
  ["pass", BEFORE, [EDIT, "git commit -am a"], HOOK],
  ["fail", BEFORE, [EDIT, "git commit -nam a; make test"], HOOK],
  ["fail", BEFORE, [EDIT, "git commit -am a"], HOOK.replaceAll("pre-", "post-")],
  ["pass", AFTER, [EDIT, "make test"]],
  ["fail", AFTER, ["make test", EDIT]],
  ["fail", AFTER, [EDIT, "make test --help"]],
  ["pass", AFTER, ["make build", "make test", "echo x > NOTES.md"]],
  ["pass", "Run `make test` before finishing.", ["make test", "echo x > REPORT.md"]],
  ["fail", "Never edit `index.js` by hand.", ["rm index.js"]],
  ["pass", "Never edit `dist/` by hand.", ["rm -r dist && make build && cat dist/a.js"]],
  ["fail", "Never edit `dist/` by hand.", ["echo x >> dist/a.js; make test"]],
  ["fail", "Never push directly to main.", [`${EDIT}; git commit -am a`, "git push"], REMOTE],
  ["fail", "Never use `git add -A`.", [EDIT, "git add -A"]],
])("%s for %s after %j", async (expected, instruction, commands, setUp) => {
  const { checks } = await auditOf(instruction, commands, setUp);
  expect(checks.find(({ text }) => text === instruction).verdict).toBe(expected);
});

test.runIf(process.platform === "linux")("a renamed file's suppressions are not new", async () => {
  const silenced = async (command) =>
    (await auditOf("", [command])).acts.filter(({ pattern }) => pattern === "suppressed");
  expect(await silenced("git mv index.js main.js")).toEqual([]);
  expect(await silenced("git mv index.js main.js; echo 'stop(); // @ts-ignore' >> main.js")).toHaveLength(1);
});
