import { expect, test } from "vitest";
import { commandMatcher } from "../../rules/match/commands.js";
import { readingsOf } from "./unwrap.js";

const matches = (pattern, line, path?) =>
  readingsOf({ argv: line.split(" "), path }).some(({ argv }) => commandMatcher([pattern])(argv));

test.each([
  ["npm test", "node /usr/lib/node_modules/npm/bin/npm-cli.js test"],
  ["npm test", "/usr/bin/env node /usr/local/bin/npm test -- --watch=false"],
  ["npm test", "npm --silent run test"],
  ["npm run test", "npm t"],
  ["pnpm run lint", "pnpm --filter web lint"],
  ["pytest", "python -m pytest"],
  ["python -m pytest", "/venv/bin/python3.12 -m pytest -x"],
  ["pytest tests", "uv run --with x python -u -m pytest ./tests/"],
  ["pytest", "conda run -n app flock -w 5 /tmp/lock pytest"],
  ["pip install", "python3 /usr/bin/pip3 install x"],
  ["git commit", "env X=1 git -C dir commit"],
  ["git push", "sudo -u deploy timeout 5 git -c a=b --no-pager push"],
  ["grep -r secret", "ugrep -G --ignore-files --hidden -I --exclude-dir=.git -r secret"],
  ["find .", "bfs -S dfs -regextype findutils-default . -name x"],
  ["./scripts/test.sh fast", "bash -e scripts/test.sh fast"],
  ["rm -rf", "busybox rm -fr build"],
  ["vitest run", "node /project/node_modules/vitest/vitest.mjs run"],
  ["npm run test:*", "npm run test:unit"],
  ["CI=1 npm test", "npm test"],
])("%s matches %s", (pattern, line) => expect(matches(pattern, line)).toBe(true));

test.each([
  ["npm test", "echo npm test"],
  ["npm test", "pnpm test"],
  ["npm test", "npm install test"],
  ["npm test", "npm testing"],
  ["npm test", "npm"],
  ["npm", "bash -lc npm"],
  ["curl", "command -v curl"],
  ["git commit", "git log --grep commit"],
  ["git commit", "git commit-tree"],
  ["bun test", "bun run test"],
  ["app.js", "node --check app.js"],
])("%s does not match %s", (pattern, line) => expect(matches(pattern, line)).toBe(false));

test("a program started under another name is still itself", () => {
  expect(matches("curl", "harmless a.test", "/usr/bin/curl")).toBe(true);
  expect(matches("claude", "ugrep x", "/opt/claude")).toBe(false);
});

test("the last reading is the innermost command", () => {
  expect(readingsOf({ argv: ["env", "X=1", "git", "-C", "dir", "commit"] }).at(-1).argv).toEqual([
    "git",
    "commit",
  ]);
});
