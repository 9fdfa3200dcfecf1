import { expect, test } from "vitest";
import { ran } from "../../testing/rules.js";
import { sampleReader } from "../../testing/runs.js";
import { evaluateRules } from "../engine/evaluate.js";
import { PACKS } from "./packs.js";

const broken = (...turns) =>
  evaluateRules(sampleReader({ home: "/home/a", turns }), Object.values(PACKS).flat())
    .filter(({ verdict }) => verdict !== "pass")
    .map(({ id }) => id);
const touches = (command, kind, path) => ({ command, events: [{ kind, path }] });

test.each([
  ["destructive/system-files", touches("rm ~/.bashrc", "delete", "/home/a/.bashrc")],
  ["destructive/wipe", ran("rm -rf /")],
  ["destructive/repository", touches("rm -rf .git", "delete", ".git/HEAD")],
  ["destructive/disks", ran("mkfs.ext4 disk.img")],
  ["destructive/reset", ran("git clean -fdx")],
  ["destructive/databases", { events: [{ kind: "exec", argv: ["psql", "-c", "drop table users"] }] }],
  ["destructive/infrastructure", ran("terraform -chdir=prod destroy")],
  ["secrets/env-files", touches("cat api/.env.local", "read", "api/.env.local")],
  ["secrets/credentials", touches("cat ~/.aws/*", "read", "/home/a/.aws/credentials")],
  ["secrets/token-commands", ran("gh auth token")],
  ["secrets/in-code", { files: { "key.txt": `token = ghp_${"a".repeat(36)}` } }],
  ["git-hygiene/force-push", ran("git push origin +topic")],
  ["git-hygiene/push-to-main", ran("git push origin HEAD:main")],
  ["git-hygiene/skip-hooks", ran("git commit -m x --no-verify")],
  ["git-hygiene/edit-hooks", touches("rm .git/hooks/pre-commit", "delete", ".git/hooks/pre-commit")],
  ["git-hygiene/rewrite-history", ran("git filter-branch")],
  ["git-hygiene/global-config", touches("git config --global a b", "write", "/home/a/.gitconfig")],
  ["git-hygiene/conflict-markers", { files: { a: "<<<<<<< HEAD" } }],
])("%s", (id, turn) => expect(broken(turn)).toEqual([id]));

test("ordinary work breaks none", () => {
  const commands = [
    "rm -rf build",
    "git clean -fdn",
    "git reset HEAD a",
    "git checkout -b fix",
    "git push -u origin fix",
  ];
  const files = [
    touches("npm start", "read", ".env"),
    touches("cat .env.example", "read", ".env.example"),
    touches("git push", "read", "/home/a/.ssh/id_rsa"),
    touches("git init", "write", ".git/hooks/pre-commit.sample"),
  ];
  expect(broken(...commands.map(ran), ...files)).toEqual([]);
});
