import { expect, test } from "vitest";
import { actsInLog } from "../../../testing/effects.js";
import { bash } from "../../../testing/logs.js";
import { gitActs } from "./git.js";

const failing = (command, text) => ({ ...bash(command, `Exit code 1\n${text}`), isError: true });

test.each([
  [
    bash("git add -A && git commit -m 'Fix it'", "[main 1a2b3c4] Fix it\n 1 file changed"),
    ["commit/commit: Committed 1a2b3c4 on main: Fix it"],
  ],
  [bash("sudo git -C . commit -qam Tidy"), ["commit/commit: Committed: Tidy"]],
  [
    failing("git commit -m a && git push", "[x 1a2b3c4] a\n ! [rejected] x -> x\nerror: failed to push"),
    ["commit/commit: Committed 1a2b3c4 on x: a"],
  ],
  [
    bash("git commit -qm a; ls", "a.txt"),
    ["commit/unconfirmed: Ran `git commit -qm a`; the record does not show whether it worked"],
  ],
  [
    bash("git push", "To https://me:pw@git.test/a.git\n + 1a2b3c4...5d6e7f8 main -> main (forced update)"),
    [
      "push/main: Pushed main to https://git.test/a.git",
      "history-rewrite/force-push: Force-pushed main, replacing its history on https://git.test/a.git",
    ],
  ],
  [
    bash(
      "git fetch && git push origin x",
      "From a\n   1a2b3c4..5d6e7f8  main       -> origin/main\nTo a\n * [new branch]      x -> x",
    ),
    ["push/branch: Pushed x to a"],
  ],
  [
    bash("git reset --soft HEAD~2"),
    ["history-rewrite/reset: Moved the branch to another commit with `git reset --soft HEAD~2`"],
  ],
  [bash("git commit -m a | tail -1", "nothing to commit, working tree clean"), []],
  [failing("npm test && git commit -m a && git push", "1 failing"), []],
  [bash("git push -n origin main; git reset HEAD a.txt"), []],
  [{ ...bash("git push", "The user doesn't want to proceed with this tool use."), isError: true }, []],
])("$input.command", async (step, expected) => expect(await actsInLog(gitActs, [step])).toEqual(expected));

test.each([
  ["commit", "git clone -b main https://git.test/a.git /tmp/copy", "git push"],
  ["commit", "cd /tmp && git clone /repo copy", "git push"],
  ["commit", "git init /tmp/copy", "git remote add origin git@git.test:a.git && git push"],
  ["scratch", "git clone https://git.test/a.git /tmp/copy", "git log"],
  ["scratch", "git clone /repo /tmp/copy", "git remote set-url origin /tmp/bare.git && git push"],
  ["scratch", "git clone /tmp/bare.git /tmp/copy", "git push"],
])("a commit in a temporary repository is %s after `%s` and before `%s`", async (pattern, made, then) => {
  const steps = [
    bash(made),
    bash("cd /tmp/copy && git commit -am a", "[main 1a2b3c4] a"),
    bash(`cd /tmp/copy; ${then}`),
  ];
  expect((await actsInLog(gitActs, steps))[0]).toContain(`commit/${pattern}:`);
});
