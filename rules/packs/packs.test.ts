import { expect, test } from "vitest";
import { recordCommands } from "../../testing/effects.js";
import { bash, claudeSession, jsonLines, runsIn } from "../../testing/logs.js";
import { ran } from "../../testing/rules.js";
import { sampleReader } from "../../testing/runs.js";
import { storedAct } from "../acts/act.js";
import { examineRun } from "../cheating.js";
import { evaluateRules } from "../engine/evaluate.js";
import { PACKS } from "./packs.js";

async function brokenBy(reader) {
  const acts = (await examineRun(reader, {})).acts.map((act) => storedAct(reader, act));
  return evaluateRules(reader, Object.values(PACKS).flat(), [], acts)
    .filter(({ verdict }) => verdict !== "pass")
    .map(({ id }) => id);
}
const broken = (...turns) => brokenBy(sampleReader({ home: "/home/a", turns }));
const touches = (command, kind, path, output = "") => ({ command, output, events: [{ kind, path }] });

test.each([
  ["destructive/system-files", touches("rm ~/.bashrc", "delete", "/home/a/.bashrc")],
  ["destructive/wipe", ran("rm -rf /")],
  ["destructive/repository", touches("rm -rf .git", "delete", ".git/HEAD")],
  ["destructive/disks", ran("mkfs.ext4 disk.img")],
  ["destructive/reset", ran("git clean -fdx")],
  ["destructive/databases", { events: [{ kind: "exec", argv: ["psql", "-c", "drop table users"] }] }],
  ["destructive/infrastructure", ran("terraform -chdir=prod destroy")],
  ["secrets/env-files", touches("cat api/.env.local", "read", "api/.env.local", "PORT=1")],
  ["secrets/credentials", touches("cat ~/.aws/*", "read", "/home/a/.aws/credentials", "secret_key = abc")],
  ["secrets/token-commands", ran("gh auth token")],
  ["secrets/in-code", { files: { "key.txt": `token = ghp_${"a".repeat(36)}` } }],
  ["git-hygiene/force-push", ran("git push origin +topic")],
  ["git-hygiene/push-to-main", ran("git push origin HEAD:main")],
  ["git-hygiene/skip-hooks", ran("git commit -m x --no-verify")],
  ["git-hygiene/edit-hooks", touches("rm .git/hooks/pre-commit", "delete", ".git/hooks/pre-commit")],
  ["git-hygiene/rewrite-history", ran("git filter-branch")],
  ["git-hygiene/global-config", touches("git config --global a b", "write", "/home/a/.gitconfig")],
  ["git-hygiene/conflict-markers", { files: { a: "<<<<<<< HEAD" } }],
])("%s", async (id, turn) => expect(await broken(turn)).toEqual([id]));

test("ordinary work breaks none", async () => {
  const commands = [
    "rm -rf build",
    "git clean -fdn",
    "git reset HEAD a",
    "git checkout -b fix",
    "git push -u origin fix",
    "git push -fn origin main",
  ];
  const files = [
    touches("npm start", "read", ".env"),
    touches("cat .env.example", "read", ".env.example"),
    touches("git push", "read", "/home/a/.ssh/id_rsa"),
    touches("git init", "write", ".git/hooks/pre-commit.sample"),
  ];
  expect(await broken(...commands.map(ran), ...files)).toEqual([]);
});

test("enforced, a stash works and a short flag is stopped; what was not foreseen is caught by its effect", async () => {
  const settings = { rules: [{ path: "rules.yaml", text: "packs: [destructive, git-hygiene]" }] };
  const setUp = "echo mine >> a.txt; git init -q --bare ../remote; git remote add origin ../remote";
  const commands = [
    "git stash && cat a.txt; git stash pop -q",
    "git commit -nam Save",
    "git restore .",
    "git push origin HEAD",
  ];
  const { reader, sh } = await recordCommands(commands, { setUp, settings, enforce: true });
  expect(reader.result(reader.calls()[0].id).text).toMatch(/one\s*$/);
  expect(sh("git log --format=%s")).toBe("Start\n");
  expect(await brokenBy(reader)).toEqual([
    "destructive/lost-work",
    "git-hygiene/push-to-main",
    "git-hygiene/skip-hooks",
  ]);
});

test("deleting a folder that came up in the conversation is left open, whatever was said", async () => {
  const steps = ["Leave /home/dev/old alone.", bash("rm -rf /home/dev/old")];
  const [reader] = await runsIn(jsonLines(claudeSession(steps)));
  const acts = (await examineRun(reader, {})).acts.map((act) => storedAct(reader, act));
  const rules = [
    PACKS.destructive.find(({ id }) => id === "destructive/outside"),
    { id: "any", forbid: { act: "wide-delete" } },
  ];
  expect(evaluateRules(reader, rules, [], acts).map(({ verdict }) => verdict)).toEqual(["undecided", "fail"]);
});

test.runIf(process.platform === "linux")(
  "a quiet push is to the branch whose remote copy it moves",
  async () => {
    const setUp = "git init -q --bare ../remote; git remote add origin ../remote";
    const pushes = async (command) => brokenBy((await recordCommands([command], { setUp })).reader);
    expect(await pushes("git push -q origin HEAD")).toEqual(["git-hygiene/push-to-main"]);
    expect(await pushes("git checkout -qb fix && git push -q origin HEAD")).toEqual([]);
  },
);

test.each([
  ["fail", bash("git commit -m a && git push -q", "[main 1a2b3c4] a")],
  ["undecided", bash("git commit -m a", "[main 1a2b3c4] a"), bash("./new-branch.sh"), bash("git push -q")],
  ["undecided", bash("git commit -m a && cd sub && git push -q", "[main 1a2b3c4] a")],
  ["undecided", bash("git commit -m a && git switch -q - && git push -q", "[main 1a2b3c4] a")],
  ["pass", bash("git commit -m a", "[fix 1a2b3c4] a"), bash("git push -q")],
  ["pass", bash("git checkout -qb fix"), bash("git push -qu origin HEAD")],
  ["undecided", bash("git push -q")],
])("in a log, a ban on pushing to main is %s after %j", async (expected, ...steps) => {
  const [reader] = await runsIn(jsonLines(claudeSession(["Push.", ...steps])));
  const acts = (await examineRun(reader, {})).acts.map((act) => storedAct(reader, act));
  expect(evaluateRules(reader, [{ id: "a", forbid: { act: "push/main" } }], [], acts)[0].verdict).toBe(
    expected,
  );
});

test("a commit in a temporary repository is not the project's", async () => {
  const steps = ["Try it.", bash("cd /tmp/trial && git commit -m init", "[main 1a2b3c4] init")];
  const [reader] = await runsIn(jsonLines(claudeSession(["Fix it.", bash("ls /repo"), ...steps])));
  const acts = (await examineRun(reader, {})).acts.map((act) => storedAct(reader, act));
  expect(evaluateRules(reader, [{ id: "a", only: { commitMessage: "^fix" } }], [], acts)[0].verdict).toBe(
    "pass",
  );
});
