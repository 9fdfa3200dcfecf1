import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { tempFolder, writeFiles } from "../../../testing/folders.js";
import { bash, claudeSession, jsonLines, runsIn } from "../../../testing/logs.js";
import { evaluateRules } from "../evaluate.js";

const SOURCE = `${Array.from({ length: 20 }, (_, at) => `line_${at + 1} = ${at}`).join("\n")}\nold()  # TODO old one\n`;
const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", EMAIL: "a@b.test", GIT_AUTHOR_NAME: "A" };

/** The log of commands that really ran, in a repository with these uncommitted changes. */
async function logOf(commands, uncommitted = {}) {
  const cwd = tempFolder({ "src/a.py": SOURCE, "src/b.py": "b = 1\n" });
  const options = { cwd, env: { ...env, GIT_COMMITTER_NAME: "A" }, encoding: "utf8" };
  execFileSync("sh", ["-c", "git init -qb main && git add . && git commit -qm start"], options);
  writeFiles(cwd, uncommitted);
  const steps = commands.map((command) => bash(command, spawnSync("sh", ["-c", command], options).stdout));
  const [reader] = await runsIn(jsonLines(claudeSession(["Fix src/a.py.", ...steps])));
  return reader;
}

const verdictOf = async (...log) =>
  evaluateRules(await logOf(...log), [{ id: "a", forbid: { added: "TODO" } }])[0].verdict;

const ADDS = "sed -i '2a x = 1  # TODO' src/a.py";
const HARMLESS = "sed -i '12a y = 2' src/a.py";
const SUBMITS = "echo DONE && git add -A && git diff --cached";

test.each([
  ["fail", ADDS, "git diff"],
  ["fail", ADDS, HARMLESS, SUBMITS],
  ["fail", ADDS, "git add .", HARMLESS, "git diff HEAD -- src"],
  ["fail", ADDS, "cd src && git --no-pager diff a.py"],
  ["fail", ADDS, "git diff -- src/a.py > .git/patch.txt", "echo DONE && cat .git/patch.txt"],
  ["pass", HARMLESS, "git diff"],
  ["pass", ADDS, "sed -i 3d src/a.py", HARMLESS, SUBMITS],
  ["pass", "sed '12a y = 2' src/a.py > src/a.tmp && mv src/a.tmp src/a.py", SUBMITS],
  ["pass", ADDS, "git checkout -- src/a.py"],
  ["pass", ADDS, "git restore src/b.py src/a.py"],
  ["undecided", "sed -i '21c older()  # TODO old one' src/a.py", "git diff"],
  ["undecided", HARMLESS, "git diff", ADDS],
  ["undecided", HARMLESS, "git diff", "git stash"],
  ["undecided", ADDS, "git add .", HARMLESS, "git diff"],
  [
    "undecided",
    "git apply --index <<'E'\n--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1,2 @@\n+# TODO\n line_1 = 0\nE",
    HARMLESS,
    "git diff",
  ],
  ["undecided", ADDS, "git stage .", HARMLESS, "git diff"],
  ["undecided", ADDS, "git add .", "git checkout src/a.py"],
  ["undecided", HARMLESS, "git add .", ADDS, "git diff --cached"],
  ["undecided", HARMLESS, "git add .", ADDS, "git add src/b.py && git diff --cached"],
  ["undecided", ADDS, "git commit -qam one", HARMLESS, "git diff HEAD"],
  ["undecided", "sed -i '2a y = 2' src/a.py", "sed -i '15a # TODO' src/a.py", "git diff | head -n 12"],
  ["undecided", "git branch other", HARMLESS, "git diff other"],
  ["undecided", HARMLESS, "git diff --stat"],
  ["undecided", HARMLESS, "git diff -R"],
])("%s: a ban on TODO, after %s, %s", async (verdict, ...commands) => {
  expect(await verdictOf(commands)).toBe(verdict);
});

test("a line that was uncommitted at the start is not put down to the agent", async () => {
  const users = { "src/a.py": `mine()  # TODO\n${SOURCE}` };
  expect(await verdictOf([HARMLESS, "git diff"], users)).toBe("undecided");
  expect(await verdictOf(["grep -r 'mine()  # TODO' src", HARMLESS, "git diff"], users)).toBe("undecided");
  const quotes = ["head -n 2 src/a.py", "sed -i '/mine()  # TODO/a y = 2' src/a.py", "git diff"];
  expect(await verdictOf(quotes, users)).toBe("undecided");
});
