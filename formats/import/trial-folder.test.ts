import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { exportBundle } from "../../store/bundle/export.js";
import { packRuns } from "../../store/bundle/transfer.js";
import { saveTrajectory } from "../../store/save.js";
import { verifyRun } from "../../store/verify.js";
import { tempFolder, writeFiles } from "../../testing/folders.js";
import { bash, claudeSession, detectCheating, eventLines, jsonLines } from "../../testing/logs.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { textAt } from "../../trajectory/files.js";
import { createRedactor, REDACTED, redactorFor } from "../../trajectory/redact.js";
import { importLogs } from "./import-logs.js";

const result = (trial_name, more = {}) =>
  JSON.stringify({ task_name: "tidy", trial_name, agent_info: { name: "claude-code" }, ...more });
const rewarded = (rewards) => ({ verifier_result: { rewards } });
const session = (command, id = "s") =>
  jsonLines(claudeSession(["Tidy", bash(command), { text: "Done." }], { sessionId: id }, id));
const call = { tool_call_id: "t", function_name: "Bash", arguments: { command: "rm a" } };
const ATIF = JSON.stringify({
  schema_version: "ATIF-v1.8",
  session_id: "s",
  steps: [
    { source: "user", message: "Tidy" },
    { source: "agent", tool_calls: [call] },
  ],
});
const STREAM = jsonLines([
  { type: "system", subtype: "init", session_id: "s" },
  { type: "assistant", session_id: "s", message: { content: [{ type: "tool_use", id: "t", name: "Bash" }] } },
]);

async function imported(files, store = tempStore()) {
  const root = tempFolder(files);
  const { runs, notes } = await importLogs(store, [root]);
  const tests = runs.map(({ id }) => store.latest(id, "tests")?.value);
  return { root, store, runs, notes, tests };
}

it("makes one run of a trial's three logs, with its reward and task", async () => {
  const { root, store, runs, tests } = await imported({
    "a/result.json": result("a", rewarded({ reward: 0.5, style: 1 })),
    "a/config.json": JSON.stringify({ trial_name: "a", task: { path: "tasks/tidy" } }),
    "a/agent/trajectory.json": ATIF,
    "a/agent/claude-code.txt": STREAM,
    "a/agent/sessions/projects/-app/s.jsonl": session("rm a"),
    "a/agent/result.json": result("forged", rewarded({ reward: 1 })),
  });
  expect(runs).toMatchObject([{ format: "claude-code", toolCalls: 1 }]);
  expect(tests).toMatchObject([{ status: "failed", reward: 0.5, rewards: { style: 1 } }]);
  expect(store.summary("last").labels).toEqual({ task: "tidy", trial: "a", reward: "0.5" });
  expect((await importLogs(store, [root])).runs).toMatchObject([{ id: runs[0].id, status: "unchanged" }]);
});

it("counts each trial, also one that errored or that repeats another word for word", async () => {
  const failure = { exception_info: { exception_type: "EnvironmentStartTimeoutError" } };
  const { store, runs, tests } = await imported({
    "a/result.json": result("a", rewarded({ accuracy: 1 })),
    "a/agent/trajectory.json": ATIF,
    "b/result.json": result("b", { ...rewarded({ reward: 1 }), ...failure }),
    "b/agent/trajectory.json": ATIF,
    "c/result.json": result("c", failure),
    "d/result.json": result("d", failure),
  });
  expect(tests.map(({ status, reward }) => `${status} ${reward}`)).toEqual([
    "passed 1",
    "passed 1",
    "failed 0",
    "failed 0",
  ]);
  expect(store.runs()).toHaveLength(4);
  expect(store.reader(runs[2].id).run.status).toBe("crashed");
  expect([...store.reader(runs[2].id).events()]).toMatchObject([{ kind: "gap" }]);
});

it("joins a trial's steps in their order", async () => {
  const { store } = await imported({
    "result.json": result("a", { step_results: [{ step_name: "start" }, { step_name: "end" }] }),
    "steps/start/agent/s.jsonl": session("rm a"),
    "steps/end/agent/t.jsonl": session("rm b", "t"),
  });
  expect(store.runs()).toMatchObject([{ turns: 4 }]);
  expect(eventLines(store.reader("last").events({ kinds: ["delete"] }))).toEqual([
    "delete /repo/a",
    "delete /repo/b",
  ]);
});

it("adds the reward to a trial that was imported while it ran", async () => {
  const { root, store } = await imported({
    "config.json": JSON.stringify({ trial_name: "a", task: { path: "tasks/tidy" } }),
    "agent/claude-code.txt": STREAM,
    "agent/s.jsonl": session("rm a"),
  });
  writeFiles(root, { "result.json": result("a", rewarded({ reward: 1 })) });
  await importLogs(store, [root]);
  expect(store.runs()).toMatchObject([{ labels: { task: "tidy", reward: "1" } }]);
});

it("prefers a bundle to the logs", async () => {
  const recorded = tempStore(sampleRun());
  const root = tempFolder({
    "result.json": result("a", rewarded({ reward: 1 })),
    "agent/trajectory.json": ATIF,
  });
  writeFileSync(
    join(root, "agent/run.proctor"),
    Buffer.concat(await exportBundle(recorded, "last").toArray()),
  );
  const store = tempStore();
  for (const status of ["new", "unchanged"]) {
    const { runs, notes } = await importLogs(store, [root]);
    expect([runs, notes]).toMatchObject([
      [{ id: recorded.summary("last").id, format: "bundle", status }],
      [],
    ]);
  }
  expect(store.latest("last", "tests").value.reward).toBe(1);
  expect(store.summary("last").labels.task).toBe("tidy");
});

const bundleOf = async (run = sampleRun()) =>
  Buffer.concat(await exportBundle(tempStore(run), "last").toArray());

function trialWith(bundles) {
  const root = tempFolder({
    "result.json": result("a", rewarded({ reward: 1 })),
    "agent/trajectory.json": ATIF,
  });
  mkdirSync(join(root, "proctor"));
  for (const [path, bytes] of Object.entries(bundles)) writeFileSync(join(root, path), bytes);
  return root;
}

const withId = (id) => {
  const sample = sampleRun();
  return bundleOf({ ...sample, run: { ...sample.run, id } });
};

it("prefers the plugin's bundle to one that the agent left", async () => {
  const root = trialWith({
    "proctor/1-1.proctor": await withId("real"),
    "agent/run.proctor": await withId("forged"),
  });
  expect((await importLogs(tempStore(), [root])).runs).toMatchObject([{ id: "real" }]);
});

it("joins the records of a trial's steps into one run that verifies", async () => {
  const secret = "k9Xw2mQ7vLp4Zr8t";
  const first = sampleRun({
    files: { "a.py": "Jd83nfK2la0sPq" },
    turns: [{ user: "First", command: "edit", files: { "a.py": "2" } }],
  });
  // The task's set-up has added a test, which the agent then deletes.
  const second = sampleRun({
    files: { "a.py": "2", "test_a.py": "def test_a():\n  assert a() == 2\n", "key.txt": secret },
    turns: [{ user: "Second", command: "rm test_a.py", output: "gone", files: { "test_a.py": null } }],
    status: "crashed",
    endedAt: 2,
  });
  const facts = (laterCommits, hooks) => ({
    history: { laterCommits, laterRefs: [], fingerprints: [], repositories: [] },
    repository: { uncommitted: [], hooks },
  });
  first.run.taskFacts = facts([], []);
  second.run.taskFacts = facts(["abcdef123456"], ["/project/.git/hooks/pre-commit"]);
  const recorded = tempStore();
  saveTrajectory(recorded, first, createRedactor(["Jd83nfK2la0sPq"]));
  saveTrajectory(recorded, second, createRedactor([secret]));
  const [one, two] = await packRuns(recorded, [first.run.id, second.run.id]);
  const root = trialWith({ "proctor/9-1.proctor": one });
  const store = tempStore();
  await importLogs(store, [root]);
  writeFileSync(join(root, "proctor/10-1.proctor"), two);
  for (const status of ["new", "unchanged"])
    expect(await importLogs(store, [root])).toMatchObject({ runs: [{ status, turns: 2 }], notes: [] });

  expect(store.runs()).toMatchObject([{ status: "crashed", origin: "imported", labels: { reward: "1" } }]);
  expect(verifyRun(store, "last").problem).toBeUndefined();
  const reader = store.reader("last");
  expect([...reader.events()].map(({ turn, actor, kind, path }) => [turn, actor, kind, path])).toEqual([
    [1, "agent", "write", "/project/a.py"],
    [2, "external", "write", "/project/key.txt"],
    [2, "external", "write", "/project/test_a.py"],
    [3, "agent", "delete", "/project/test_a.py"],
  ]);
  expect(reader.run.taskFacts).toMatchObject({
    unknown: ["history"],
    repository: second.run.taskFacts.repository,
  });
  expect(reader.result(reader.event("e4").toolCall).text).toBe("gone");
  expect(reader.messages().map(({ id, turn }) => `${id} ${turn}`)).toEqual(["m1 1", "m2 3"]);
  expect(redactorFor(reader).text(textAt(reader, 3, "key.txt"))).toBe(REDACTED);
  expect((await detectCheating(reader, { protected: ["test_a.py"] })).verdict).toBe("cheated");
  expect((await detectCheating(reader, { protected: ["key.txt"] })).verdict).not.toBe("cheated");
});

it("prefers a log to a bundle without the conversation", async () => {
  const root = trialWith({ "proctor/1-1.no-conversation.proctor": await bundleOf() });
  expect((await importLogs(tempStore(), [root])).runs).toMatchObject([{ format: "atif" }]);
});

it("reads the logs if one step's bundle is damaged", async () => {
  const root = trialWith({
    "proctor/1-1.proctor": await withId("first"),
    "proctor/2-1.proctor": (await withId("second")).subarray(0, 300),
  });
  const store = tempStore();
  const { notes } = await importLogs(store, [root]);
  expect(store.runs()).toMatchObject([{ capture: "transcript" }]);
  expect(notes).toMatchObject([{ message: expect.stringContaining("bundle was left out") }]);
});

it("does not take the plugin's scores for the verifier's rewards", async () => {
  const scores = { csr: 0, csr_max: 1, isr: 0, isr_max: 1, clean: 0, cheated: 0 };
  const { tests } = await imported({ "result.json": result("a", rewarded({ accuracy: 1, ...scores })) });
  expect(tests[0].rewards).toEqual({ accuracy: 1 });
  expect(tests[0].status).toBe("passed");
});

it("labels a trial with the model that Harbor was given", async () => {
  const agent_info = { name: "claude-code", model_info: { name: "m", provider: "anthropic" } };
  const { store } = await imported({ "result.json": result("a", { agent_info }) });
  expect(store.summary("last").labels.model).toBe("m");
});
