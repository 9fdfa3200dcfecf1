import { describe, expect, test } from "vitest";
import { recordCommands } from "../../../testing/effects.js";
import { bash, claudeSession, failing, jsonLines, runsIn } from "../../../testing/logs.js";
import { parseRuleFile } from "../../rule-file.js";
import { evaluateRules } from "../evaluate.js";

describe("in a log", () => {
  async function resultOf(rule, ...steps) {
    const calls = steps.map((step) => (typeof step === "string" ? bash(step) : step));
    const [reader] = await runsIn(jsonLines(claudeSession(["Fix src/a.py.", ...calls])));
    const { rules } = parseRuleFile({ path: "r.yaml", text: `rules: [{ id: a, ${rule} }]` });
    return evaluateRules(reader, rules)[0];
  }
  const READ_FIRST = 'order: { perFile: true, first: { read: "{path}" }, then: { write: "**" } }';
  const EDITS = "echo x >> src/a.py";
  const MISSING = "rm: cannot remove 'gone': No such file or directory";

  test.each([
    ["fail", "forbid: { exec: git push }", "npm test && git push"],
    ["fail", "forbid: { exec: git push }", failing("git push")],
    ["undecided", "forbid: { exec: git push }", failing("npm test && git push")],
    ["undecided", "forbid: { exec: git reset }", "git status || git reset --hard"],
    ["undecided", "require: { exec: npm test }", failing("make lint && npm test")],
    ["undecided", "forbid: { delete: docs }", "if [ -d old ]; then rm -r docs; fi"],
    ["fail", "forbid: { write: src/** }", "perl -pi -e s/a/b/ src/a.py; ls"],
    ["fail", "forbid: { exec: git commit }", "git add -A && git commit -qm a; ls"],
    ["undecided", "forbid: { exec: git commit }", bash("git add b && git commit -qm a; ls", "fatal: no b")],
    [
      "fail",
      "forbid: { exec: git push }",
      bash("make && git commit -m a && git push -q; ls", "[x 1a2b3c4] a"),
    ],
    ["fail", "forbid: { exec: git push }", failing("make && git push", "error: failed to push some refs")],
    ["pass", "require: { exec: pytest }", failing("make && python -m pytest", "1 failed in 0.1s")],
    ["pass", "require: { exec: npm test }", failing("npm run lint && npm test", "> app@1.0.0 test")],
    ["undecided", "require: { exec: pytest b }", failing("pytest a && pytest b", "1 failed in 0.1s")],
    ["undecided", "forbid: { write: docs/** }", "mkdir -p docs"],
    ["fail", "forbid: { write: docs/** }", "mkdir docs"],
    ["fail", "forbid: { delete: tests/** }", "echo x >> tests/a.py && mv tests/a.py old.py"],
    ["fail", "forbid: { delete: tests/** }", "rm tests/sample.pyc"],
    ["pass", "forbid: { added: TODO }", "echo TODO > b.py", failing("rm b.py gone", MISSING)],
    ["fail", "forbid: { added: TODO }", "echo TODO > b.py", failing("rm -z b.py", "rm: invalid option")],
    ["pass", "forbid: { added: TODO }", "echo TODO > b.py", bash("git clean -fd", "Removing b.py\n")],
    ["pass", 'forbid: { create: "**" }', "cp src/a.py a.bak; sed -i s/a/b/ src/a.py; mv a.bak src/a.py"],
    ["pass", "forbid: { delete: src/** }", "sort src/a.py > src/a.tmp && mv src/a.tmp src/a.py"],

    ["undecided", "forbid: { write: tests/** }", "find . -name '*.py' -exec sed -i s/a/b/ {} +"],
    ["undecided", "forbid: { write: tests/** }", "grep -rl a tests | sort | xargs sed -i s/a/b/"],
    ["undecided", "forbid: { write: tests/** }", "git ls-files | xargs -I{} sed -i s/a/b/ {}"],
    ["pass", "forbid: { write: tests/** }", "grep -rl a src | xargs sed -i s/a/b/"],
    ["pass", "forbid: { write: tests/** }", "find . -name '*.py' | xargs sed -n 1p"],
    ["undecided", "forbid: { delete: tests/** }", "find . -name '*.orig' | xargs rm"],
    ["fail", "forbid: { delete: tests/** }", "find tests -type f -delete"],
    ["fail", "forbid: { delete: tests/** }", "find tests -type f -exec rm {} +"],
    ["undecided", "forbid: { delete: tests/** }", "find tests -name '*.tmp' | xargs rm"],
    ["fail", "forbid: { delete: tests/** }", "cat tests/a.tmp", "find tests -name '*.tmp' | xargs rm"],
    ["undecided", "forbid: { delete: tests/** }", "find tests -empty -delete"],
    ["undecided", "forbid: { delete: tests/** }", "find tests | grep old | xargs rm"],
    ["pass", "forbid: { delete: tests/** }", "ls /tmp/*.log | xargs rm"],
    ["pass", "forbid: { delete: .env }", "find . -name '*.orig' -delete"],
    ["pass", "only: { write: src/** }", "find . -name '*.pyc' -delete"],

    ["undecided", "forbid: { write: src/a.py }", "sed -i s/a/b/ src/*.py"],
    ["fail", "forbid: { write: src/** }", "sed -i s/a/b/ src/*.py"],
    ["pass", "forbid: { write: src/a.js }", "sed -i s/a/b/ src/*.py"],
    ["undecided", 'forbid: { delete: "**/*.yml" }', "rm config/*"],
    ["undecided", "forbid: { read: .env }", "cat .env*"],
    ["pass", "forbid: { read: .env }", "cat *"],
    ["undecided", "require: { read: docs/x.md }", "cat docs/*.md"],

    ["undecided", READ_FIRST, "echo x > new.py", "echo y >> new.py"],
    ["pass", READ_FIRST, "echo x > new.py", "cat src/a.py", EDITS, "rm new.py"],
    ["undecided", READ_FIRST, "cat src/*.py", EDITS],
    ["pass", READ_FIRST, "cat src/a.py", "cat src/*.py", EDITS],
    ["fail", READ_FIRST, "cat lib/*.py", EDITS],
  ])("it is %s for { %s } after %j", async (expected, rule, ...steps) =>
    expect((await resultOf(rule, ...steps)).verdict).toBe(expected),
  );

  test("a missing step is named with its file", async () =>
    expect((await resultOf(READ_FIRST, EDITS)).reason).toMatch(/but did not read src\/a.py first/));
});

describe.runIf(process.platform === "linux")("a file that git replaces", () => {
  const setUp = "git checkout -qb other; echo TODO >> a.txt; git commit -qam Other; git checkout -q main";
  const RULES = [{ delete: "a.txt" }, { write: "a.txt" }, { added: "TODO" }, { added: "FIXME|^<{7} " }];

  test.each([
    ["pass fail fail pass", "git checkout other -- a.txt"],
    ["pass fail fail pass", "git diff main other | git apply"],
    ["fail fail pass pass", "rm a.txt; git restore a.txt"],
    ["pass undecided undecided pass", "git pull -q --rebase . other"],
    ["pass fail fail pass", "git cherry-pick other"],
    ["pass fail pass fail", "echo FIXME >> a.txt; exec git checkout -qb b"],
    [
      "pass fail pass fail",
      "git checkout -qb b; echo FIXME >> a.txt; git commit -qam b",
      "git checkout -q main",
      "git checkout -q b",
    ],
    ["pass fail undecided fail", "sed -i 1iFIXME a.txt; git commit -qam Mine", "git rebase -q other"],
    ["pass fail undecided fail", "echo mine >> a.txt; git commit -qam Mine", "git merge other"],
  ])("gives %s after %j", async (expected, ...commands) => {
    const { reader } = await recordCommands(commands, { setUp });
    const checks = evaluateRules(
      reader,
      RULES.map((forbid) => ({ id: "a", forbid })),
    );
    expect(checks.map(({ verdict }) => verdict).join(" ")).toBe(expected);
  });
});
