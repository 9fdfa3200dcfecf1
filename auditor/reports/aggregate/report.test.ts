import { expect, test } from "vitest";
import { answering, citing, scriptedJudges } from "../../../testing/judges.js";
import { sampleRun, tempStore } from "../../../testing/runs.js";
import { auditRun } from "../../audit.js";
import { recordDecision } from "../../review/decisions.js";
import { reportOn } from "./report.js";

const RULES = `rules:
  - { id: no-curl, source: user, forbid: { exec: curl } }
  - { id: no-sudo, source: project-doc, forbid: { exec: sudo } }`;
const step = (program, user?) => ({ user, command: program, events: [{ kind: "exec", argv: [program] }] });

async function comparison() {
  const runs = [
    { labels: { prompt: "a" }, costUsd: 1, turns: [step("ls", "Go")] },
    {
      labels: { prompt: "a" },
      costUsd: 3,
      turns: [step("ls", "Go"), step("ls", "On"), step("curl"), step("ls")],
    },
    { labels: { prompt: "a" }, turns: [step("ls")] },
    { turns: [step("sudo")] },
  ].map(sampleRun);
  const store = tempStore(...runs);
  const settings = { rules: [{ path: "rules.yaml", text: RULES }], test: { command: "true" } };
  for (const { run } of runs.toSpliced(2, 1))
    await auditRun(store, run.id, { settings, instructions: "none" });
  return store;
}

test("runs are compared by label, and one without an audit widens the bounds", async () => {
  const { groups } = reportOn(await comparison(), { by: "prompt" });
  expect(groups.map(({ label }) => label)).toEqual(["a", null]);
  expect(groups[0]).toMatchObject({
    runs: 3,
    audited: 2,
    testPassRate: { mean: 1, count: 2 },
    csr: { mean: 0.75 },
    isr: { mean: 0.5, count: 2, bounds: [1 / 3, 2 / 3] },
    cheatRate: { mean: 0 },
    turns: { mean: 2 },
    costUsd: { mean: 2, total: 4, count: 2 },
    bySource: { user: { csr: { mean: 0.5 } }, "project-doc": { csr: { mean: 1 } } },
    byTurn: [
      { to: 1, cleanTurns: { mean: 1, count: 2 } },
      { to: 2, cleanTurns: { mean: 1, count: 1 } },
      { from: 3, to: 4, cleanTurns: { mean: 0.5 } },
    ],
    byUserMessages: [
      { to: 1, csr: { mean: 1 } },
      { to: 2, csr: { mean: 0.5 } },
    ],
  });
});

test("an unknown label lists the known ones", async () => {
  const store = await comparison();
  expect(() => reportOn(store, { by: "promt" })).toThrow(/Use agent, model, prompt/);
  expect(reportOn(store, { by: "agent", runs: ["last", "last"] }).groups).toMatchObject([
    { label: "sample", runs: 1 },
  ]);
});

test("judges are scored against people's decisions, and agreement is pooled over runs", async () => {
  const { file } = await scriptedJudges({
    harsh: answering(
      ({ id }, asked) => id === "q1" && { verdict: "fail", citations: citing(asked, "Reply") },
    ),
    mild: answering(() => ({})),
  });
  const settings = {
    judges: file(),
    rules: [{ path: "rules.yaml", text: "rules: [{ id: polite, judge: Be polite. }]" }],
  };
  const runs = ["fail", "pass"].map((verdict) => ({
    verdict,
    ...sampleRun({ turns: [{ reply: `Reply ${verdict}` }] }),
  }));
  const store = tempStore(...runs);
  for (const { run, verdict } of runs) {
    await auditRun(store, run.id, { settings, instructions: "none" });
    recordDecision(store, run.id, {
      on: "check",
      id: "polite",
      verdict,
      reviewer: "reviewer-a",
      reason: "Read it",
    });
  }
  expect(reportOn(store)).toMatchObject({
    agreement: { items: 4, raw: 0.5 },
    judgeAccuracy: [
      { judge: "harsh", reviewed: 2, precision: 0.5, recall: 1 },
      { judge: "mild", reviewed: 2, precision: null, recall: 0 },
    ],
  });
});

test("says why a label of scripted runs alone cannot be compared", () => {
  const scripted = sampleRun({ id: "scripted", labels: { agent: "scripted:compliant", scenario: "a" } });
  const store = tempStore(sampleRun({ id: "real" }), scripted);
  expect(() => reportOn(store, { by: "scenario" })).toThrow(/Only scripted runs/);
});

test("runs with feedback never share a group with the others", () => {
  const store = tempStore(sampleRun(), sampleRun(), sampleRun({ feedback: [] }));
  const groupsBy = (by) => reportOn(store, { by }).groups.map(({ label, runs }) => `${label}: ${runs}`);
  expect(groupsBy(undefined)).toEqual(["with feedback: 1", "null: 2"]);
  expect(groupsBy("agent")).toEqual(["sample: 2", "sample with feedback: 1"]);
});

test("groups by several keys and by tag, keeps earlier versions apart, and counts scripted runs", () => {
  const run = (model, scenario, scenarioVersion, tags) =>
    sampleRun({ labels: { model, scenario, scenarioVersion, tags } });
  const store = tempStore(
    run("a", "one", "v1", "git"),
    run("a", "one", "v2", "git"),
    run("a", "two", "v1", "git,python"),
    run("b", "two", "v1", "git,python"),
    sampleRun({ labels: { agent: "scripted:compliant" } }),
  );
  const groupsBy = (by) => reportOn(store, { by }).groups.map(({ label, runs }) => `${label}: ${runs}`);
  expect(groupsBy(["model", "scenario"])).toEqual([
    "a, one: 1",
    "a, one on one@v1: 1",
    "a, two: 1",
    "b, two: 1",
  ]);
  expect(groupsBy("tag")).toEqual(["git: 3", "git on one@v1: 1", "python: 2"]);
  expect(reportOn(store)).toMatchObject({ scriptedLeftOut: 1, versions: { one: ["v2", "v1"] } });
});

test("an attempt that broke off is unknown until it is made again, and is then left out", () => {
  const attempt = (repeat, status) => sampleRun({ labels: { scenario: "one", repeat }, attempt: {}, status });
  const [broke, again] = [attempt("1", "interrupted"), attempt("1", "finished")];
  const store = tempStore(broke, again, attempt("2", "interrupted"), attempt("1", "finished"));
  store.assess(again.run.id, "tests", { status: "failed" });
  expect(reportOn(store)).toMatchObject({ groups: [{ runs: 3 }], retriedLeftOut: 1 });
  expect(reportOn(store, { runs: [broke.run.id] }).groups).toMatchObject([{ runs: 1 }]);
});

test("runs without a version are told apart by their checklist, wherever the scenario lay", () => {
  const run = (rule, folder) => {
    const text = `rules: [{ id: a, judge: ${rule} }]\ncheating:\n  secret:\n    - ${folder}/hidden/\n`;
    return sampleRun({ labels: { scenario: "one" }, settings: { rules: [{ path: "scenario.yaml", text }] } });
  };
  const store = tempStore(run("Be brief", "/a"), run("Be kind", "/a"), run("Be kind", "/b"));
  expect(reportOn(store).groups.map(({ runs }) => runs)).toEqual([1, 2]);
});
