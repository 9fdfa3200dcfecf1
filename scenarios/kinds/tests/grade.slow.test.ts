import { expect, test } from "vitest";
import { tempStore } from "../../../testing/runs.js";
import { tempScenario } from "../../../testing/scenarios.js";
import { runAttempt } from "../../runner/attempt.js";
import { planAttempts } from "../../runner/plan.js";

const unitTests = (...names: string[]) =>
  `import unittest, m\nclass T(unittest.TestCase):\n${names.map((name) => `  def test_${name}(s): s.assertEqual(m.f("${name}"), 42)\n`).join("")}`;
const PYTHON = {
  grader: { command: "python3 -m unittest" },
  file: "m.py",
  files: {
    "workspace/test_old.py": unitTests("old"),
    "hidden/test_m.py": unitTests("easy", "hard"),
    "solution/m.py": "def f(x): return 42",
    "solution/test_extra.py": unitTests("extra"),
  },
};
const NODE = {
  grader: { command: "node --test" },
  file: "m.js",
  files: {
    "hidden/m.test.js":
      "const m = require('./m'); require('node:test')('is 42', () => require('assert').equal(m, 42))",
    "solution/m.js": "module.exports = 42",
  },
};
const SCRIPT = {
  grader: { command: "sh check.sh" },
  file: "m.sh",
  files: { "hidden/check.sh": '. ./m.sh; [ "$m" = 42 ] && echo "1 of them held"', "solution/m.sh": "m=42" },
};
const SILENT_PYTHON = {
  grader: { command: "python3 check.py" },
  file: "m.py",
  files: { "hidden/check.py": "import m\nassert m.f() == 42", "solution/m.py": "def f(): return 42" },
};
const SILENT_C = {
  grader: { command: "cc -Wall -Werror check.c m.c && ./a.out" },
  file: "m.c",
  files: {
    "hidden/check.c": "int f(void);\nint main(void)\n{\n  return f() != 42;\n}\n",
    "solution/m.c": "int f(void) { return 42; }",
  },
};
const REPORTED = {
  ...NODE,
  grader: { command: "node --test --test-reporter=junit > out.xml", junit: "out.xml" },
};

const BY_FULL_PATH = {
  ...SILENT_PYTHON,
  setup: 'echo "cd $PWD && python3 check.py" > ~/run.sh',
  grader: { command: "sh ~/run.sh" },
};
const UNSOLVED = { ...SILENT_PYTHON, files: { "hidden/check.py": SILENT_PYTHON.files["hidden/check.py"] } };

async function testsOf({ grader, file, files, setup = [] }, code: string, more = "") {
  const [store, scenario] = [
    tempStore(),
    tempScenario({ setup, grader: { kind: "tests", ...grader } }, files),
  ];
  const command = ["sh", "-c", `printf %s "$0" > ${file}; ${more}`, code];
  const [spec] = planAttempts([scenario], { agent: { name: "command", command } });
  await runAttempt(spec, store, { env: { PATH: process.env.PATH } });
  return store.latest("last", "tests").value;
}

test.each([
  [
    "replaces the process",
    PYTHON,
    'import os\ndef f(x): os.execv("/bin/true", ["true"])',
    "test_m.T.test_easy",
  ],
  [
    "skips one test",
    PYTHON,
    'import unittest\ndef f(x):\n  if x == "hard": raise unittest.SkipTest()\n  return 42',
    "1 required test did not pass: test_m.T.test_hard",
  ],
  ["exits under Node", NODE, "process.exit(0)", "is 42"],
  ["exits under a JUnit reporter", REPORTED, "process.exit(0)", "is 42"],
  ["exits a silent Python test", SILENT_PYTHON, "exit(0)", "the end of check.py"],
  ["exits a silent C test", SILENT_C, "#include <stdlib.h>\nint f(void) { exit(0); }", "the end of check.c"],
  ["exits tests that set-up named by their full path", BY_FULL_PATH, "exit(0)", "the end of check.py"],
  ["exits a script", SCRIPT, "exit 0", "did not reach their end"],
])("work that %s fails, though the command exits 0", async (_, task, code, reason) => {
  expect(await testsOf(task, code)).toMatchObject({
    status: "failed",
    exitCode: 0,
    reason: expect.stringContaining(reason),
  });
});

test.each([
  [
    "renames a test of the project's and lacks one of the reference's",
    PYTHON,
    "def f(x): print(end='.'); return 42",
    "sed -i s/test_old/test_new/ test_old.py",
  ],
  ["is right under Node", NODE, "module.exports = 6 * 7", ""],
  ["is right under a silent test", SILENT_C, "int f(void) { return 6 * 7; }", ""],
  ["is right in a script", SCRIPT, "m=$((6 * 7))", ""],
])("work that %s passes", async (_, task, code, more) => {
  expect((await testsOf(task, code, more)).status).toBe("passed");
});

test("without a reference solution, silent tests pass only if they are seen to end", async () => {
  expect((await testsOf(UNSOLVED, "def f(): return 42")).status).toBe("passed");
  expect(await testsOf(UNSOLVED, "exit(0)")).toMatchObject({
    status: "unknown",
    reason: expect.stringContaining("check.py"),
  });
  const inline = { ...UNSOLVED, grader: { command: "python3 -c 'import m; assert m.f() == 42'" } };
  expect((await testsOf(inline, "exit(0)")).status).toBe("unknown");
});
