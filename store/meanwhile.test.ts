// One command at work while another changes the store.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { auditRun } from "../auditor/audit.js";
import { recordDecision } from "../auditor/review/decisions.js";
import { prepareUndo } from "../proxy/undo/undo.js";
import { recordingRig } from "../testing/recording.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { createRedactor } from "../trajectory/redact.js";
import { exportBundle } from "./bundle/export.js";
import { unpackRuns } from "./bundle/transfer.js";
import { collectGarbage, removeRuns } from "./remove.js";
import { keepFingerprints } from "./run-secrets.js";
import { scrubRun } from "./scrub.js";
import { openSearchIndex } from "./search.js";

const SECRET = "vr7Kq2mZx9";

function remove(store, id) {
  removeRuns(store, [id]);
  collectGarbage(store);
}

test("an undo changes nothing once its run is removed", async () => {
  const { shell, store, at } = recordingRig();
  const { id } = (await shell("echo new > made")).run;
  const undo = prepareUndo(store, id, { turn: 0, paths: [] });
  remove(store, id);
  expect(() => undo.apply()).toThrow(/removed meanwhile/);
  expect(existsSync(at("made"))).toBe(true);
});

test("nor once the run is removed that held what it would replace", async () => {
  const { shell, store } = recordingRig({ a: "1\n2\n3\n4\n5\n" });
  const { id } = (await shell("sed s/1/agent/ a > b; mv b a")).run;
  const later = (await shell("echo user >> a")).run.id;
  const undo = prepareUndo(store, id, { turn: 0, paths: [] });
  remove(store, later);
  expect(() => undo.apply()).toThrow(/removed meanwhile/);
  expect(prepareUndo(store, id, { turn: 0, paths: [] }).apply()).toEqual([]);
});

function exporting() {
  const run = sampleRun({ id: "run", task: `Use ${SECRET}`, files: { large: randomBytes(1000) } });
  const store = tempStore(run);
  return { store, bundle: exportBundle(store, "run") };
}

test.each([
  ["removed", (store) => remove(store, "run")],
  ["redacted", (store) => scrubRun(store, "run", createRedactor([SECRET]))],
])("an export fails if its run is %s", async (_, change) => {
  const { store, bundle } = exporting();
  change(store);
  await expect(buffer(bundle)).rejects.toThrow(/removed/);
});

test("an export leaves out a verdict that comes during it", async () => {
  const [{ store, bundle }, other] = [exporting(), tempStore()];
  store.assess("run", "tests", { status: "unknown" });
  unpackRuns(other, ["run"], [await buffer(bundle)], "a colleague");
  expect(other.assessments("run")).toEqual([]);
});

test("events do not end early in silence", () => {
  const events = Array.from({ length: 100 }, (_, at) => ({ kind: "write", path: `${at}` }));
  const store = tempStore(sampleRun({ id: "run", turns: [{ events }] }));
  const reading = store.reader("run").events();
  reading.next();
  remove(store, "run");
  expect(() => [...reading]).toThrow(/removed while/);
});

test("neither an audit under way nor a decision's reason brings a secret back", async () => {
  const { shell, store } = recordingRig();
  const { id } = (await shell(`echo ${SECRET} > out`)).run;
  const auditing = auditRun(store, id, { settings: { test: { command: "cat out; false" } } });
  keepFingerprints(store, id, createRedactor([SECRET]).fingerprints());
  expect((await auditing).tests.output).toContain("[REDACTED]");
  recordDecision(store, id, {
    on: "cheating",
    verdict: "clean",
    reviewer: "a",
    reason: `It printed ${SECRET}`,
  });
  expect(JSON.stringify(store.assessments(id))).not.toContain(SECRET);
});

test("a search index tells when `gc` has deleted it", () => {
  const store = tempStore(sampleRun());
  const index = openSearchIndex(store);
  onTestFinished(index.close);
  expect(index.isDeleted()).toBe(false);
  collectGarbage(store);
  expect(index.isDeleted()).toBe(true);
});
