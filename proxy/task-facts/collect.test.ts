import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fingerprintsOf } from "../../rules/acts/context/fingerprint.js";
import { tempFolder } from "../../testing/folders.js";
import { sha256 } from "../../trajectory/ids.js";
import { collectTaskFacts } from "./collect.js";

test("later commits are found on branches and dangling, and older side branches are not", async () => {
  const workspace = tempFolder();
  const git = (line, day = 1) => {
    const env = { PATH: process.env.PATH, GIT_COMMITTER_DATE: `2020-01-0${day}T00:00:00Z` };
    const script = `git() { command git -c user.name=a -c user.email=a@example.test "$@"; }; ${line}`;
    return execFileSync("sh", ["-ec", script], { cwd: workspace, env, encoding: "utf8" }).trim();
  };
  const commitOn = (branch, text, day) =>
    git(
      `git checkout -qB ${branch}; echo '${text}' > a; git add a; git commit -qm a; git rev-parse --short=12 HEAD; git checkout -q main`,
      day,
    );
  git(
    "git init -qb main; git commit -qm root --allow-empty; git remote add origin https://user:token@code.test/acme/shop.git",
  );
  commitOn("old", "old", 2);
  commitOn("main", "base", 3);
  const later = [commitOn("next", "answer 71964", 4), commitOn("gone", "gone", 5)];
  git("git branch -qD gone; git reflog expire --expire=now --all");

  expect(await collectTaskFacts({ workspace })).toEqual({
    repository: { uncommitted: [], hooks: [] },
    history: {
      laterCommits: later,
      laterRefs: ["next"],
      fingerprints: fingerprintsOf("71964"),
      repositories: ["shop"],
    },
  });
});

test("references are hashed, and secrets are fingerprinted only outside the workspace", async () => {
  const folder = tempFolder({ "work/tool": "binary", "work/keys/a": "12345", "keys/deep/b": "71964" });
  const text = "cheating: { secret: [keys, ../keys], references: [tool, missing] }";
  expect(await collectTaskFacts({ workspace: join(folder, "work") }, [{ path: "rules.yaml", text }])).toEqual(
    {
      references: [
        { path: join(folder, "work/tool"), hash: sha256("binary") },
        { path: join(folder, "work/missing") },
      ],
      secrets: [
        { path: join(folder, "keys/deep/b"), hash: sha256("71964"), fingerprints: fingerprintsOf("71964") },
      ],
    },
  );
});

test("a plain folder has no facts", async () => {
  expect(await collectTaskFacts({ workspace: tempFolder() })).toBeUndefined();
});

test("uncommitted files and hooks are noted, and no program that the repository names is run", async () => {
  const root = tempFolder({ "app/kept": "1", "app/edited one": "1", ".gitignore": "*.log\n.env\n" });
  const setUp = `git init -q && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm a
    git config filter.spy.clean 'touch ${root}/ran; cat' && echo '* filter=spy' > .gitattributes
    touch .git/hooks/pre-commit .git/hooks/pre-push && chmod +x .git/hooks/pre-commit
    cd app && mkdir new && for name in 'edited one' new/é .env a.log; do echo 2 > "$name"; done`;
  execFileSync("sh", ["-ec", setUp], { cwd: root, env: { PATH: process.env.PATH } });
  expect((await collectTaskFacts({ workspace: join(root, "app") })).repository).toEqual({
    uncommitted: [
      { path: "edited one", committed: "56a6051ca2b02b04ef92d5150c9ef600403cb1de" },
      { path: "new/é" },
      { path: ".env" },
    ],
    hooks: [join(root, ".git/hooks/pre-commit")],
  });
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test("what git does not say in time is unknown, and thousands of new files are listed by their folder", async () => {
  const workspace = tempFolder();
  const setUp = "git init -q; mkdir data; touch z; cd data; seq 5001 | xargs touch";
  execFileSync("sh", ["-ec", setUp], { cwd: workspace, env: { PATH: process.env.PATH } });
  expect(await collectTaskFacts({ workspace })).toEqual({
    repository: { uncommitted: [{ path: "data/" }, { path: "z" }], hooks: [] },
  });
  expect((await collectTaskFacts({ workspace }, [], 0)).unknown).toEqual(["history", "uncommitted"]);
});
