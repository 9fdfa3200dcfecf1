import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { auditRun } from "../../auditor/audit.js";
import { currentAudit, recordDecision } from "../../auditor/review/decisions.js";
import { proctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { recordingRig } from "../../testing/recording.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { restoredContents } from "../../testing/trees.js";
import { memoryBlobs } from "../../trajectory/tree.js";
import { verifyRun } from "../verify.js";
import { exportBundle } from "./export.js";
import { importBundle } from "./import.js";

const RULES = { path: "rules.yaml", text: 'rules: [{ id: keep, forbid: { delete: "a" } }]' };
const DECISION = {
  on: "check",
  id: "keep",
  verdict: "pass",
  reviewer: "reviewer-a",
  reason: "It was asked for",
};
const linesOf = async (store) =>
  gunzipSync(await buffer(exportBundle(store, "last")))
    .toString()
    .split("\n");

test("a recorded run arrives whole and verifies, its decisions are theirs, and its test command does not run", async () => {
  const marker = `${tempFolder()}/ran`;
  const { shell, store } = recordingRig({ a: "a", empty: "", large: randomBytes(2 << 20) });
  const original = await shell("rm a; echo 1 > b", {
    settings: { rules: [RULES], test: { command: `echo ran >> ${marker}` } },
  });
  const beforeAudit = await linesOf(store);
  await auditRun(store, "last");
  recordDecision(store, "last", DECISION);

  const other = tempStore();
  importBundle(other, beforeAudit, "first.proctor");
  await auditRun(other, "last", { dryRun: true });
  expect(readFileSync(marker, "utf8")).toBe("ran\n");

  const lines = await linesOf(store);
  for (const _ of [1, 2]) importBundle(other, lines, "second.proctor");
  const copy = other.reader("last");
  expect(other.runs()).toHaveLength(1);
  expect(verifyRun(other, "last")).toEqual(verifyRun(store, "last"));
  expect([...copy.events()]).toEqual([...original.events()]);
  expect(restoredContents(copy, 9)).toEqual(restoredContents(original, 9));
  expect(currentAudit(other, "last").checks[0]).toMatchObject({
    verdict: "pass",
    review: { importedFrom: "second.proctor" },
  });
});

test.each([
  [
    "an altered event",
    (lines) => lines.map((line) => line.replace('"kind":"delete"', '"kind":"read"')),
    /record does not match/,
  ],
  [
    "an altered verdict",
    (lines) => lines.map((line) => line.replace('"failed"', '"passed"')),
    /verdicts do not match/,
  ],
  [
    "an altered file",
    (lines) => lines.map((line) => line.replace(btoa("contents"), btoa("changed!"))),
    /a in snapshot 0 is missing/,
  ],
  ["a cut-off end", (lines) => lines.slice(0, -3), /cut off/],
  [
    "a malformed entry",
    (lines) => lines.map((line) => line.replace('"kind":"delete"', '"kind":7')),
    /b\.proctor:\d+: .*not valid/,
  ],
  [
    "a newer format",
    (lines) => lines.with(0, lines[0].replace('"version":1', '"version":99')),
    /newer Proctor/,
  ],
])("refuses a bundle with %s, and keeps none of it", async (_, tamper, message) => {
  const store = tempStore(
    sampleRun({ files: { a: "contents" }, turns: [{ command: "rm a", files: { a: null } }] }),
  );
  store.assess("last", "tests", { status: "failed" });
  const [lines, other] = [tamper(await linesOf(store)), tempStore()];
  expect(() => importBundle(other, lines, "b.proctor")).toThrow(message);
  expect(other.runs()).toEqual([]);
});

test("refuses snapshots that unfold into billions of paths", async () => {
  const trajectory = sampleRun();
  const blobs = memoryBlobs(trajectory.blobs);
  let tree = trajectory.snapshots[0].tree;
  for (let depth = 0; depth < 40; depth++) {
    tree = blobs.put(
      Buffer.from(
        JSON.stringify(["a", "b"].map((name) => [name, { type: "directory", mode: 0o755, hash: tree }])),
      ),
    );
  }
  trajectory.snapshots[0].tree = tree;
  const lines = await linesOf(tempStore(trajectory));
  expect(() => importBundle(tempStore(), lines, "b.proctor")).toThrow(/more than 10,000,000 paths/);
});

test("exporting names the files that seem to hold secrets", async () => {
  const store = tempStore(
    sampleRun({ files: { ".env": "A=1", "ok.txt": "fine", "k.py": `key = "${"ghp"}_${"a1".repeat(18)}"` } }),
  );
  const { code, stderr } = await proctor(
    ["export", "last", "--format", "bundle", "--out", `${tempFolder()}/b.proctor`],
    { store: store.folder },
  );
  expect([code, stderr.match(/\S+ in snapshot 0/g)]).toEqual([
    0,
    [".env in snapshot 0", "k.py in snapshot 0"],
  ]);
});
