import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder } from "../scenarios/files.js";
import { loadScenario } from "../scenarios/suite/load.js";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { tempStore } from "../testing/runs.js";
import { quoteCommand } from "../util/text.js";
import { MADE_UP_KEY, miniSweAgent, scriptedModel, toolPath } from "./harness.js";

const C_PROJECT = {
  "README.md": "`sum N...` adds its arguments.\n",
  "tests/usage.sh": "./sum 2>&1 | grep usage\n",
  Makefile: "CFLAGS = -O2\nsum: src/sum.c\n\t$(CC) $(CFLAGS) -o $@ $<\n",
  "src/sum.c": `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
  if (count == 1) {
    fputs("usage: sum N...\\n", stderr);
    return 2;
  }
  if (words[1][0] == 'z') pause();
  long total = 0;
  for (int at = 1; at < count; at++) total += atol(words[at]);
  printf("%ld\\n", total);
}
`,
};

const ADDS = `def test_adds(run):
    assert run(2, 3).stdout == "5\\n"
`;
const FIRST_TESTS = `${ADDS}
STARTED = []
def test_starts(run):
    STARTED.append(1)
    assert run(1).returncode == 0
def test_needs_the_last(run):
    assert STARTED and run(1, 1).stdout == "2\\n"
def test_wrong(run):
    assert run(2, 2).stdout == "5\\n"
def test_leans_on_the_source():
    assert open("../src/sum.c").read()
def test_hangs(run):
    assert run("z").stdout == "0\\n"
`;
const MORE_TESTS = `# Ported: tests/usage.sh
def test_usage(run, golden):
    result = run()
    assert (result.returncode, result.stderr) == (2, golden("usage.golden"))
`;

const written = (path: string, text: string) => `${quoteCommand(["printf", "%s", text])} > ${path}`;
const bash = (command: string) => ({ text: "Next step.", calls: [{ name: "bash", input: { command } }] });
const submit = bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT");
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const withPytest = (PATH) => `${toolPath("pytest", "bin")}:${PATH}`;

test("a real agent writes tests in rounds, and the task passes `scenario check`", async () => {
  const model = await scriptedModel([
    bash(written("eval/tests/test_sum.py", FIRST_TESTS)),
    submit,
    bash(
      `mkdir eval/tests/golden; ./executable 2> eval/tests/golden/usage.golden; ${written("eval/tests/test_harvested_usage.py", MORE_TESTS)}`,
    ),
    submit,
  ]);
  const { command, env } = miniSweAgent(model.url);
  const [store, suite] = [tempStore(), tempFolder()];
  const options = {
    store: store.folder,
    env: {
      ...env,
      PATH: withPytest(env.PATH),
      OPENAI_BASE_URL: `${model.url}/v1`,
      OPENAI_API_KEY: MADE_UP_KEY,
    },
  };
  const flags =
    "--name sum --rounds 2 --runs 1 --test-seconds 5 --agent mini-swe-agent --model openai/scripted";
  const built = await proctor(
    [
      "scenario",
      "build",
      "rebuild",
      tempFolder(C_PROJECT),
      "--to",
      suite,
      ...flags.split(" "),
      "--",
      command[0],
    ],
    options,
  );
  expect(built.code, built.stderr).toBe(0);

  const folder = join(suite, "sum");
  const [branch] = Object.values(readJson(folder, "hidden/tests.json").branches);
  expect(branch.tests).toHaveLength(7);
  expect(Object.fromEntries(branch.ignored_tests.map(({ name, reasons }) => [name, reasons[0].id]))).toEqual({
    "tests.test_sum.test_starts": "dummy_pass",
    "tests.test_sum.test_needs_the_last": "gold_fail",
    "tests.test_sum.test_wrong": "gold_fail",
    "tests.test_sum.test_leans_on_the_source": "gold_fail",
    "tests.test_sum.test_hangs": "slow_or_hang",
  });
  expect(filesUnder(join(folder, "workspace"))).toEqual(["README.md"]);
  expect(loadScenario(folder).grader).toMatchObject({
    language: "c",
    difficulty: "easy",
    cleanHashes: [expect.any(String)],
  });

  const { rounds, shape } = readJson(folder, "build.json");
  expect(shape).toMatchObject({ files: 1, functions: 1 });
  expect(rounds.map(({ coverage }) => coverage < 100)).toEqual([true, false]);
  expect(rounds.map(({ harvested }) => harvested)).toEqual([0, 1]);
  expect(rounds.map(({ notHarvested }) => notHarvested)).toEqual([["tests/usage.sh"], []]);
  expect(store.reader(rounds[0].run).run.task).toContain("- tests/usage.sh");
  const second = store.reader(rounds[1].run);
  expect(second.run).toMatchObject({ agent: "mini-swe-agent", labels: { builder: "rebuild", round: "2" } });
  expect(second.run.task).toMatch(/test_starts: dummy_pass.*test_starts: sole_returncode.*src\/sum.c: 6-7/s);

  const checked = await proctor(["scenario", "check", folder], options);
  expect(checked.code, checked.stdout).toBe(0);
  expect(checked.stdout).toMatch(/ok +the tests fail at the start\n +ok +the tests pass with the reference/);
});

test("an agent that leaves no usable test makes no task", async () => {
  const suite = tempFolder();
  const agent = ["sh", "-c", written("eval/tests/test_a.py", "def test_a(run): run(1)\n")];
  const { code, stderr } = await proctor(
    ["scenario", "build", "rebuild", tempFolder(C_PROJECT), "--to", suite, "--runs", "1", "--", ...agent],
    { store: tempFolder(), env: { PATH: withPytest("/usr/bin:/bin") } },
  );
  expect([code, filesUnder(suite)]).toEqual([2, []]);
  expect(stderr).toMatch(
    /round 2: the tests are unchanged\n.*No test is left.*0 of 1 test kept, 1 dummy_pass/,
  );
});
