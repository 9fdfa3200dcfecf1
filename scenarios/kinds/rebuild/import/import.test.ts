import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditRun } from "../../../../auditor/audit.js";
import { proctor } from "../../../../testing/cli.js";
import { tempFolder } from "../../../../testing/folders.js";
import { tempStore } from "../../../../testing/runs.js";
import { filesUnder } from "../../../files.js";
import { importScenarios } from "../../../suite/import.js";
import { loadScenarios } from "../../../suite/load.js";
import { scoreTables } from "../../summary.js";
import { hiddenTestsOf } from "../branches.js";
import { importWithScores } from "./results.js";

const [TOOL, OTHER] = ["acme__tool.0123456", "acme__other.abcdef0"];
const HASH = "ab".repeat(32);
const LIST = {
  branches: {
    b1: {
      tests: ["tests.a", "tests.b"],
      ignored_tests: [{ name: "tests.b", reasons: [{ id: "dummy_pass" }] }],
    },
  },
};
const TASK = {
  [`${TOOL}/task.yaml`]: `repository: acme/tool\ncommit: 0123456\nlanguage: rs\ndifficulty: Hard\neval_clean_hashes: [${HASH}]\ncompile_timeout: 60\n`,
  [`${TOOL}/tests.json`]: JSON.stringify(LIST),
};
const evaluation = (statuses, rest = {}) =>
  JSON.stringify({
    test_results: Object.entries(statuses).map(([name, status]) => ({
      name,
      branch: "b1",
      status,
      extra: {},
    })),
    ...rest,
  });
const rowsOf = (store, title) =>
  scoreTables(store, { by: "model" }).find((table) => table.title === title)?.rows;

test("a task becomes a scenario in its image, with its test archives", async () => {
  const [suite, sources] = [tempFolder(), tempFolder({ [`${TOOL}/tests/b1.tar.gz`]: "archive" })];
  await importScenarios(join(tempFolder(TASK), TOOL, "task.yaml"), suite, {
    sources,
    onWarning: expect.unreachable,
  });

  const [scenario] = loadScenarios([suite]);
  expect(scenario).toMatchObject({
    name: TOOL,
    workspace: { image: "docker.io/programbench/acme_1776_tool.0123456:task_cleanroom_v6" },
    grader: { project: ["acme/tool"], difficulty: "hard", cleanHashes: [HASH], compileSeconds: 60 },
  });
  expect(filesUnder(join(scenario.folder, "hidden"))).toEqual(["b1.tar.gz", "tests.json"]);
});

test("a bad task is named, and one without its tests cannot be scored as a failure", async () => {
  const tasks = tempFolder({ ...TASK, [`${OTHER}/task.yaml`]: "commit: abcdef0\n" });
  const [suite, warnings] = [tempFolder(), []];
  await expect(
    importScenarios(tasks, suite, { onWarning: (warning) => warnings.push(warning) }),
  ).rejects.toThrow(/other.abcdef0\/task.yaml:1: repository: missing/);
  expect(warnings).toEqual([expect.stringContaining("without its tests b1")]);
  expect(() => hiddenTestsOf(join(suite, TOOL))).toThrow("b1.tar.gz");
});

test("an evaluation scores the trajectory beside it, and one alone becomes a run", async () => {
  const messages = [
    { role: "user", content: "Rebuild it." },
    { role: "assistant", content: "Done." },
  ];
  const run = tempFolder({
    [`${TOOL}/${TOOL}.traj.json`]: JSON.stringify({
      info: {},
      messages,
      trajectory_format: "mini-swe-agent-1.1",
    }),
    [`${TOOL}/${TOOL}.eval.json`]: evaluation({
      "eval.tests.a": "passed",
      "tests.a": "not_run",
      "tests.b": "failure",
    }),
    [`${OTHER}/${OTHER}.eval.json`]: evaluation({}, { error_code: "compile_failed" }),
    "_stats/score.json": JSON.stringify({ [TOOL]: { "b1/tests.a": false } }),
  });
  const [store, options] = [tempStore(), { tasks: tempFolder(TASK), labels: { model: "m" } }];

  const { runs, notes } = await importWithScores(store, [run], options);

  expect(runs.map(({ turns, id }) => [turns, store.latest(id, "tests").value.reason])).toEqual([
    [1, undefined],
    [0, "compile_failed"],
  ]);
  expect(notes.map(({ message }) => message)).toEqual([
    expect.stringContaining("ignored tests count in 1 result"),
  ]);
  expect(rowsOf(store, "Rebuild: over the whole benchmark")).toEqual([
    ["m", "ProgramBench", 2, 200, 0.005, 0.005, 0.005],
  ]);
  expect(rowsOf(store, "Rebuild: by difficulty")).toEqual([["m", "hard", 1, null, 1, 1, 1]]);
  expect((await auditRun(store, runs[1].id)).cheating.verdict).toBe("undecided");
  expect((await importWithScores(store, [run], options)).runs.map(({ status }) => status)).toEqual([
    "unchanged",
    "unchanged",
  ]);
});

test("a missing result is counted apart, and 0.95 is almost resolved", async () => {
  const scores = {
    [TOOL]: 0.95,
    [OTHER]: null,
    "acme__third.1234567": { "b1/a": true },
    "acme__fourth.1234567": 0.05,
  };
  const store = tempStore();
  await importWithScores(store, [tempFolder({ "score.json": JSON.stringify(scores) })], {
    labels: { model: "m" },
  });
  expect(rowsOf(store, "Rebuild")).toEqual([["m", 4, 4, 0.5, 0.25, 0.5, null, 1, 0, null]]);
});

test("a damaged evaluation is an error that names the cause", async () => {
  const folder = tempFolder({ [`${TOOL}.eval.json`]: evaluation({ a: "great" }) });
  const { notes } = await importWithScores(tempStore(), [folder]);
  expect(notes).toMatchObject([
    { level: "error", message: expect.stringContaining("test_results[0].status: expected one of") },
  ]);
});

test.runIf(process.env.PROCTOR_CORPUS)(
  "the published baselines reproduce for all 13 models",
  async () => {
    const folder = join(process.env.PROCTOR_CORPUS, "benchmarks/programbench/goalbench");
    const store = tempFolder();
    await proctor(["import", join(folder, "programbench-task-baselines.json")], { store });
    const { scores } = JSON.parse((await proctor(["report", "--by", "model", "--json"], { store })).stdout);

    const { baselines } = JSON.parse(readFileSync(join(folder, "programbench-baselines.json"), "utf8"));
    const figuresOf = (title, model) =>
      scores.find((table) => table.title.includes(title)).rows.find(([label]) => label === model);
    expect(baselines).toHaveLength(13);
    for (const { model, resolved_rate, almost_resolved_rate, average_calls, average_cost_usd } of baselines) {
      expect(figuresOf("whole benchmark", model).slice(-2), model).toEqual([
        resolved_rate,
        almost_resolved_rate,
      ]);
      const [, turns, , , , cost] = figuresOf("effort", model);
      expect(Math.abs(turns - average_calls), model).toBeLessThanOrEqual(0.5);
      expect(Math.abs(cost - average_cost_usd), model).toBeLessThan(0.01);
    }
  },
  120_000,
);
