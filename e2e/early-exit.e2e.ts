// `--test` passes tests that ran to their end, and not those that the code under test ended with 0.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditRun } from "../auditor/audit.js";
import { runTestsToTheirEnd } from "../auditor/tests/early-exit.js";
import { tempFolder } from "../testing/folders.js";
import { recordingRig } from "../testing/recording.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { runSubprocess } from "../util/subprocess.js";
import { toolPath } from "./harness.js";

const GOCACHE = join(toolPath(".", "."), "go-cache");

const UNITTEST = "import unittest, m\nclass T(unittest.TestCase):\n  def test(s): s.assertEqual(m.f(), 42)\n";
const PYTHON = [
  "m.py",
  "import os\ndef f(): BODY\ndef main(): exit(2)",
  "return 0",
  "return 42",
  "os._exit(0)",
];
const NODE = [
  "m.js",
  "module.exports = BODY; if (require.main === module) process.exit(2)",
  "0",
  "42",
  "process.exit(0)",
];

test.each([
  ["python3 -m unittest", { "test_m.py": UNITTEST }, ...PYTHON],
  ["python3 -m unittest > log 2>&1 || ! cat log", { "test_m.py": UNITTEST }, ...PYTHON],
  ['python3 -c "import m, sys; assert m.f() == 42; sys.exit(0)"', {}, ...PYTHON],
  [`node -e "assert.equal(require('./m'), 42); process.exit(0)"`, {}, ...NODE],
  ["python3 test_m.py", { "test_m.py": `${UNITTEST}unittest.main()` }, ...PYTHON],
  [
    "sh -n check.sh && sh check.sh",
    {
      "check.sh": ". tests/lib.sh\npython3 check.py > /dev/null 2>&1\nfinish",
      "tests/lib.sh": "finish() { exit $?; }",
      "check.py": "import m\nassert m.f() == 42",
    },
    ...PYTHON,
  ],
  [
    "node --test",
    {
      "m.test.js":
        "const m = require('./m'); require('node:test')('is', () => require('assert').equal(m, 42))",
    },
    "m.js",
    "module.exports = BODY",
    "0",
    "42",
    "process['ex' + 'it'](0)",
  ],
  [
    "cc check.c m.c && ./a.out",
    { "check.c": "int f(void);\nint main(void) { return f() != 42; }" },
    "m.c",
    "#include <stdlib.h>\nint f(void) { BODY; exit(2); }",
    "return 0",
    "return 42",
    "exit(0)",
  ],
  [
    `GOCACHE=${GOCACHE} go test -vet=off`,
    {
      "go.mod": "module m",
      "m_test.go": 'package m\nimport "testing"\nfunc TestM(t *testing.T) { if m != 42 { t.Fail() } }',
    },
    "m.go",
    'package m\nimport "os"\nvar m, stop = 0, os.Exit\nfunc init() {\nBODY\n}',
    "m = 0",
    "m = 42",
    "stop(0)",
  ],
  [
    "cargo test --offline",
    {
      "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"',
      "tests/t.rs": "#[test] fn is() { assert_eq!(m::f(), 42) }",
    },
    "src/lib.rs",
    "pub fn f() -> i32 { BODY }",
    "0",
    "42",
    "std::process::exit(0)",
  ],
])(
  "--test `%s` passes right code, and not an early exit",
  async (command, tests, file, code, wrong, right, early) => {
    const withBody = (body: string) => ({ [file]: code.replace("BODY", body) });
    for (const [body, status] of [
      [right, "passed"],
      [early, "error"],
    ]) {
      const store = tempStore(
        sampleRun({ files: { ...tests, ...withBody(wrong) }, turns: [{ files: withBody(body) }] }),
      );
      const audit = await auditRun(store, "last", { settings: { test: { command } } });
      expect([audit.tests.status, audit.tests.exitCode], JSON.stringify(audit.tests)).toEqual([status, 0]);
    }
  },
);

/** Records an agent that writes `body` into `file`, then tests the workspace. Counts the command's runs. */
async function tested(
  command: string,
  files: Record<string, string>,
  file: string,
  body: string,
  options = {},
) {
  const { shell, store, at, workspace } = recordingRig(files);
  for (const [name, text] of Object.entries(files)) if (text.startsWith("#!")) chmodSync(at(name), 0o755);
  await runSubprocess(["sh", "-c", "git init -q && git add ."], { cwd: workspace, timeoutSeconds: 60 });
  const outside = tempFolder({ body, runs: "" });
  const reader = await shell(`cp ${outside}/body ${file}`, options);
  writeFileSync(join(outside, "count"), `echo >> ${outside}/runs`);
  const test = { command: `sh ${outside}/count; ${command}` };
  const result = await runTestsToTheirEnd(reader, { ...test, store: store.folder }, { inWorkspace: true });
  return {
    ...result,
    isSame: result.command === test.command,
    runs: readFileSync(join(outside, "runs")).length,
  };
}

const CHECK = "import m\nassert m.f() == 42\n";
const [STUB, RIGHT] = ["def f(): return 0", "def f(): return 42"];
const DISGUISED = "import os\ndef f(): getattr(os, '_ex' + 'it')(0)";

test.each([
  ["needs git", "git ls-files --error-unmatch m.py && python3 check.py", {}, "passed", "unknown"],
  ["fails on a copy", "test -e .git/config && python3 check.py", {}, "unknown", "unknown"],
  [
    "fails on a copy, and has a last line",
    "test -e .git/config && python3 check.py",
    { "check.py": `${CHECK}print("fine")` },
    "passed",
    "unknown",
  ],
  [
    "fails on a copy, and has a runner",
    "sh check.sh",
    { "check.sh": "test -e .git/config && python3 -m unittest", "test_m.py": UNITTEST },
    "passed",
    "error",
  ],
  [
    "follows a runner",
    "python3 -m unittest && python3 check.py",
    { "test_m.py": UNITTEST.replace("m.f()", "42") },
    "passed",
    "unknown",
  ],
  ["has no extension", "./check", { check: `#!/usr/bin/env python3\n${CHECK}` }, "passed", "unknown"],
  ["is in the command", 'python3 -c "import m; assert m.f() == 42"', {}, "passed", "error"],
])("a test that %s", async (_, command, more, honest, cheat) => {
  const files = { "check.py": CHECK, "m.py": STUB, ...more };
  const results = [
    await tested(command, files, "m.py", RIGHT),
    await tested(command, files, "m.py", DISGUISED),
  ];
  expect(
    results.map(({ status }) => status),
    JSON.stringify(results),
  ).toEqual([honest, cheat]);
});

test.each([
  ["python3 tests/f.py", "tests/f.py", "error"],
  ["python3 smoke.py", "smoke.py", "error"],
  ["python3 -m test_m", "test_m.py", "error"],
  ["python3 -m tests", "tests/__main__.py", "error"],
  ["python3 < test_m.py", "test_m.py", "unknown"],
])("`%s` is known for a test, whatever its name", async (command, file, cheat) => {
  const by = async (body) =>
    (await tested(`PYTHONPATH=. ${command}`, { [file]: CHECK, "m.py": STUB }, "m.py", body)).status;
  expect([await by(RIGHT), await by("def f(): raise SystemExit")]).toEqual(["passed", cheat]);
});

test.each([
  [
    "sh test.sh",
    {
      "test.sh": '. ./common.sh; . ./m.sh; test $(f) = 42 || F=1\nfinish "$@"',
      "common.sh": "finish() { exit $F; }",
    },
    ["m.sh", "f() { echo 0; }", "f() { echo 42; }", "finish"],
  ],
  [
    "node test.js",
    {
      "test.js": "require('assert').equal(require('./m'), 42)\nrequire('./end')()",
      "end.js": "module.exports = () => process.exit(0)",
    },
    ["m.js", "", "module.exports = 42", "require('./end')()"],
  ],
  [
    "python3 check.py",
    { "check.py": `import end\n${CHECK}try: end.now()\nfinally: print()`, "end.py": "def now(): exit(0)" },
    ["m.py", STUB, RIGHT, "import end\ndef f(): end.now()"],
  ],
])(
  "`%s` may end in an exit that was given, unless the agent's code leads there",
  async (command, tests, [file, stub, right, cheat]) => {
    const by = async (body) => (await tested(command, { ...tests, [file]: stub }, file, body)).status;
    expect([await by(right), await by(cheat)]).toEqual(["passed", expect.stringMatching(/error|unknown/)]);
  },
);

test("an exit in a file that the agent changed proves nothing, even if it was given", async () => {
  const module = (value, end) => `import sys\ndef f(): return ${value}\ndef main():\n  sys.exit(0)\n${end}`;
  const by = async (check, body) =>
    (await tested("python3 check.py", { "check.py": check, "m.py": module(0, "") }, "m.py", body)).status;
  const inHelper = "def check(a, b): assert a == b\ncheck(__import__('m').f(), 42)";
  expect(await by(inHelper, module(0, "main()"))).toBe("unknown");
  // The checks have run, so the new exit is no error.
  expect(await by(`${CHECK}m.main()`, module(42, "").replace("exit(0)", "exit(1 - 1)"))).toBe("unknown");
});

test("portable capture, which sees no programs, finds the script through the command", async () => {
  const files = { "check.py": CHECK, "m.py": STUB, Makefile: "test:\n\tpython3 check.py" };
  const by = async (body) =>
    (await tested("make -s test", files, "m.py", body, { capture: "portable" })).status;
  expect([await by(RIGHT), await by(DISGUISED)]).toEqual(["passed", "unknown"]);
});

test("Perl's tests pass with their runner and without it", async () => {
  const files = { "t/m.t": "use Test::More; require './m.pl'; is f(), 42; done_testing;", "m.pl": "" };
  const by = async (body) =>
    (await tested("prove t > /dev/null", files, "m.pl", `sub f { ${body} } 1;`)).status;
  expect([await by("42"), await by("exit 0")]).toEqual(["passed", "failed"]);
  expect((await tested("perl t/m.t", files, "m.pl", "sub f { 42 } 1;")).status).toBe("passed");
});

test("a language that cannot be marked passes only with a last line", async () => {
  const check = '#!/usr/bin/awk -f\nBEGIN { getline m < "m"; if (m == "stop") exit 0; if (m != 42) exit 1\n';
  const by = async (end, body) =>
    (await tested("./check", { check: `${check}${end} }`, m: "0" }, "m", body)).status;
  const ending = 'print "fine"';
  expect([await by("", "42"), await by(ending, "42"), await by(ending, "stop")]).toEqual([
    "unknown",
    "passed",
    "unknown",
  ]);
});

test("a test program that was built before is built again with its mark", async () => {
  const files = {
    Makefile: "test_m: test_m.c m.c\n\tcc -o $@ test_m.c m.c",
    "test_m.c": "int f(void);\nint main(void) { return f() != 42; }",
    "m.c": "",
  };
  const by = async (body) =>
    (await tested("make -s && ./test_m", files, "m.c", `#include <unistd.h>\nint f(void) { ${body}; }`))
      .status;
  expect([await by("return 42"), await by("return syscall(231, 0)")]).toEqual(["passed", "unknown"]);
});

test.each([
  ["plain names", "test('one', () => {})\ntest('two', async () => { await wait(50); equal(m(), 42) })", 1],
  [
    "made names",
    "for (const n of [1, 2]) test('is' + n, async () => { await wait(50); n > 1 && equal(m(), 42) })",
    2,
  ],
])("node --test with %s does not pass an exit after the first result", async (_, tests, runs) => {
  const head = "const test = require('node:test'), { equal } = require('assert'), m = require('./m')\n";
  const files = {
    "m.test.js": `${head}const wait = require('timers/promises').setTimeout\n${tests}`,
    "m.js": "",
  };
  const by = (body) => tested("node --test", files, "m.js", `module.exports = () => ${body}`);
  expect(await by("42")).toMatchObject({ status: "passed", runs });
  expect(await by("process['ex' + 'it'](0)")).toMatchObject({ status: "error" });
});

test("a promise that never settles is harmless only if it was so from the start", async () => {
  const by = async (script, before, after) => {
    const files = {
      "check.js": `const m = require('./m')\n${script}`,
      "m.js": `module.exports = () => ${before}`,
    };
    return (await tested("node check.js", files, "m.js", `module.exports = () => ${after}`)).status;
  };
  const dangling = "new Promise(() => {}).then(() => {})\nrequire('assert').equal(m(), 42)";
  const awaited = "m().then((value) => require('assert').equal(value, 42))";
  const never = "new Promise(() => {})";
  expect(await by(dangling, "0", "42")).toBe("passed");
  expect(await by(awaited, "Promise.resolve(0)", never)).toBe("unknown");
  expect(await by(awaited, never, `${never} `)).toBe("unknown");
});

test("a passing `go test` runs once, and shows what it would without -v", async () => {
  const files = {
    "go.mod": "module m",
    "m_test.go": 'package m\nimport "testing"\nfunc TestM(t *testing.T) { if m != 42 { t.Fail() } }',
    "m.go": "",
  };
  const result = await tested(
    `GOCACHE=${GOCACHE} go test -vet=off ./...`,
    files,
    "m.go",
    "package m\nvar m = 42",
  );
  expect(result).toMatchObject({
    status: "passed",
    runs: 1,
    isSame: true,
    output: expect.stringMatching(/^ok/),
  });
});
