import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scoresOf } from "../../../auditor/metrics/scores.js";
import { tempFolder } from "../../../testing/folders.js";
import { sampleRun, tempStore } from "../../../testing/runs.js";
import { importScenarios } from "../../suite/import.js";
import { loadScenarios } from "../../suite/load.js";
import { scoreTables } from "../summary.js";
import { exportOctoBench } from "./export.js";
import { meanAcrossJudges } from "./judge-mean.js";

const corpus = process.env.PROCTOR_CORPUS;
const check = (check_id: string, check_type = "compliance") => ({
  check_id,
  description: `检查 ${check_id}`,
  check_type,
});
const CASE = {
  instance_id: "demo-1",
  user_query: ["Add a flag", "Now test it"],
  system_prompt: "",
  category: "Claude.md",
  image: "demo:1",
  workspace_abs_path: "/app",
  scaffold: { name: "claudecode" },
  checklist: {
    SP: { description: "Style", checks: [check("plain"), check("short")] },
    "Memory bank": { description: "Notes", checks: [check("notes", "understanding"), check("plain")] },
  },
};

async function imported(path: string, to = tempFolder()) {
  await importScenarios(path, to, { onWarning() {} });
  return loadScenarios([to]);
}
const fileOf = (text: string) => join(tempFolder({ cases: text }), "cases");

/** A store with one run of the scenario, whose checks got these verdicts. */
function audited({ name, checklist, grader }, verdictOf) {
  const store = tempStore(sampleRun({}));
  const checks = checklist.map(({ id, source, judge }) => ({
    id,
    source,
    text: judge,
    decidedBy: "panel",
    evidence: [],
    ...verdictOf(id),
  }));
  const outcome = {
    checks,
    tests: { status: "none" },
    cheating: { verdict: "clean", score: 0, findings: [], decidedBy: "rule" },
  };
  store.assess("last", "score", { grader: "octobench", scenario: name, values: {}, details: grader });
  store.assess("last", "audit", {
    run: "r",
    ...outcome,
    agreement: { kappa: null },
    ...scoresOf({ ...outcome, status: "finished" }),
  });
  return store;
}

const voted = (verdict: string, ...votes: string[]) => ({
  verdict,
  votes: votes.map((each, at) => ({ judge: `judge-${at}`, verdict: each, reason: "", evidence: [] })),
});

test.each([`\ufeff${JSON.stringify(CASE)}\r\n\r\n`, JSON.stringify([CASE], null, 2)])(
  "a case becomes an image scenario",
  async (text) => {
    expect(await imported(fileOf(text))).toMatchObject([
      {
        name: "demo-1",
        workspace: { image: "demo:1", path: "/app" },
        messages: ["Add a flag", "Now test it"],
        checklist: [
          { id: "plain", source: "system-prompt", judge: "检查 plain" },
          { id: "short" },
          { id: "notes", source: "memory" },
          { id: "plain-2" },
        ],
      },
    ]);
  },
);

test("a bad case is named by its line, and the good ones are still written", async () => {
  const to = tempFolder();
  const text = [JSON.stringify({ ...CASE, image: undefined }), "{ cut", JSON.stringify(CASE)].join("\n");
  await expect(imported(fileOf(text), to)).rejects.toThrow(/cases:1: .*image.*\n.*cases:2: /);
  expect(loadScenarios([to])).toHaveLength(1);
});

test("an undecided check stays in the exported denominator, and the mean stands beside the vote", async () => {
  const verdicts = {
    plain: voted("pass", "pass", "pass"),
    short: voted("undecided", "pass", "abstain"),
    notes: voted("pass", "pass", "pass"),
    "plain-2": voted("not-applicable", "not-applicable", "not-applicable"),
  };
  const store = audited((await imported(fileOf(JSON.stringify(CASE))))[0], (id) => verdicts[id]);
  expect(exportOctoBench(store)).toMatchObject({
    results: [
      { instance_id: "demo-1", success: false, reward: 0.667, binary_reward: 0, error: "1 check undecided" },
    ],
    summary: { total: 1, success_count: 0, avg_reward: 0.667, pass_count: 0 },
  });
  const figures = [1, 2, 1, 5 / 6, Math.SQRT2 / 6].map((value) => expect.closeTo(value));
  expect(scoreTables(store)[0].rows[0].slice(1)).toEqual([
    ...figures,
    null,
    0.5,
    expect.closeTo(Math.SQRT1_2),
  ]);
});

test("each judge's CSR is a mean over runs, not over checks", () => {
  const runs = [
    [voted("pass", "pass")],
    [voted("fail", "fail"), voted("fail", "fail"), { verdict: "fail" }],
    [],
  ];
  expect(meanAcrossJudges(runs).csr).toEqual({ mean: 0.5, deviation: null });
});

test.runIf(corpus)(
  "the 72 published cases import whole, and the sample's scores export as published",
  async () => {
    const folder = join(corpus, "benchmarks/octobench");
    const scenarios = await imported(join(folder, "cases_72.jsonl"));
    expect([scenarios.length, scenarios.flatMap(({ checklist }) => checklist).length]).toEqual([72, 2422]);

    const published = JSON.parse(readFileSync(join(folder, "scores.json"), "utf8"));
    const [{ instance_id, eval_result }] = published.results;
    const checks = Object.values(eval_result).flatMap((category) => category.checks);
    const store = audited(
      scenarios.find(({ name }) => name === instance_id),
      (id) => {
        const { result, reasoning } = checks.find(({ check_id }) => check_id === id);
        return { verdict: result === "success" ? "pass" : "fail", reason: reasoning };
      },
    );
    expect(exportOctoBench(store)).toEqual(published);
  },
);
