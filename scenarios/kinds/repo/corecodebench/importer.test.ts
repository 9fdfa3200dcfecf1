import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../../../testing/folders.js";
import { importScenarios } from "../../../suite/import.js";
import { loadScenarios } from "../../../suite/load.js";

const SOURCE =
  "def add(a, b):\n    return a + b\n\nclass Sum:\n    def of(self, a):\n        return add(a, a)\n";
const [ADD, OF] = ["demo.src.demo.util.add", "demo.src.demo.util.Sum::of"];
const common = {
  project: "demo",
  test_list: ["tests/test_util.py"],
  pytest_info: { total_num: 5, base_passed_num: 1 },
};

const single = (type: string, new_func_code: string, rest = {}) => ({
  ...{ ...common, type, id: ADD, func: "add", origin_file: "demo/util.py" },
  ...{ prob_info: { func_start_lineno: 1, new_func_code }, ...rest },
});
const multi = (type: string) => ({
  ...{ ...common, type, id: [ADD, OF], origin_file: Array(3).fill("demo/util.py") },
  node: ["demo.util.add", "demo.util.Sum.of", "demo.util.Sum.inherited"],
  prob_info: [1, 5, null].map((func_start_lineno) => ({ func_start_lineno })),
});
const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");

const DEVELOPMENT = single("Development", "def add(a, b):\n# Add.\n<complete code here>");
const BUGFIX = single("BugFix", "<buggy code begin>\n\ndef add(a, b):\n    return a - b\n\n<buggy code end>");
const EMPTY = single("Function_empty", "    def of(self, a):\n <complete code here>", {
  id: OF,
  func: "Sum::of",
  pytest_info: { total_num: null, base_passed_num: null },
});

async function imported(files: Record<string, string>, path = ".", sources?: string) {
  const [to, warnings] = [tempFolder(), []];
  const error = await importScenarios(join(tempFolder(files), path), to, {
    sources,
    onWarning: (text) => warnings.push(text),
  }).then(
    () => undefined,
    ({ message }) => message,
  );
  return {
    to,
    warnings: warnings.join("\n"),
    error,
    scenarios: readdirSync(to).length > 0 ? loadScenarios([to]) : [],
  };
}

test("one id is a task for each type, and the tasks share one copy of their repository", async () => {
  const sources = tempFolder({ "Source_Copy/monorepo/src/demo/util.py": SOURCE });
  const { to, scenarios, warnings } = await imported(
    { "single.jsonl": lines(DEVELOPMENT, BUGFIX) },
    "single.jsonl",
    sources,
  );
  expect(scenarios.map(({ name }) => name)).toEqual([`bugfix-${ADD}`, `development-${ADD}`]);
  expect(scenarios[0].grader).toMatchObject({
    functions: [{ file: "src/demo/util.py", name: "add", line: 1, stub: "def add(a, b):\n    return a - b" }],
    pythonPath: ["src"],
    copies: [join(sources, "Source_Copy/monorepo")],
    upstream: { id: `BugFix-${ADD}`, total: 5, baseline: 1 },
  });
  expect([readdirSync(join(to, ".shared")).length, warnings]).toEqual([1, ""]);
});

test("stubs are found in the files beside a multi-function one, and the rest are named", async () => {
  const files = {
    "multi.jsonl": lines(multi("Development"), multi("TDD")),
    "a.jsonl": lines(DEVELOPMENT),
    "b.jsonl": lines(EMPTY),
  };
  const { scenarios, warnings } = await imported(files, "multi.jsonl");
  expect(
    scenarios.map(({ grader }) => grader.functions.map(({ name, stub }) => [name, Boolean(stub)])),
  ).toEqual([
    [
      ["add", true],
      ["Sum.of", true],
    ],
    [
      ["add", false],
      ["Sum.of", true],
    ],
  ]);
  expect(scenarios.map(({ tags }) => tags.includes("stub-missing"))).toEqual([false, true]);
  expect(warnings).toContain(`multi.jsonl:2: no stub for ${ADD}\n`);
  expect(warnings).toContain("Without --sources there is no repository for demo");
});

test("a repeated key is named and kept, and the English set has names of its own", async () => {
  const { scenarios, warnings } = await imported({
    "Single.jsonl": lines(DEVELOPMENT, DEVELOPMENT),
    "Single_en.jsonl": lines(DEVELOPMENT),
  });
  expect(scenarios.map(({ name }) => name.replace(`development-${ADD}`, ""))).toEqual(["", "-2", "-en"]);
  expect(warnings).toMatch(/Single.jsonl:2 has the same key as \S+Single.jsonl:1, Development-demo/);
});

test("a bad row is named, and the others are written", async () => {
  const sources = tempFolder({ "demo/src/demo/util.py": SOURCE });
  const rows = [{ ...DEVELOPMENT, origin_file: "../../x.py" }, { ...DEVELOPMENT, func: "gone" }, BUGFIX];
  const { scenarios, error } = await imported({ "s.jsonl": `${lines(...rows)}\n{"id":` }, "s.jsonl", sources);
  expect(scenarios).toHaveLength(1);
  expect(error).toMatch(
    /:1: origin_file.*:4: .*:2: src\/demo\/util.py has no function gone\n3 rows left out/s,
  );
});

const corpus = process.env.PROCTOR_CORPUS;

test.runIf(corpus)("every published row is imported", { timeout: 120_000 }, async () => {
  const warnings = [];
  const { folders, failed } = await importScenarios(join(corpus, "benchmarks/corecodebench"), tempFolder(), {
    onWarning: (text) => warnings.push(text),
  });
  expect([folders.length, failed]).toEqual([1104 + 329 + 20 + 20, 0]);
  expect(warnings.filter((text) => text.includes("has the same key"))).toHaveLength(1);
  expect(warnings.join()).toContain("807 stubs of 303 rows");
});
