import { randomBytes } from "node:crypto";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { proctor } from "../testing/cli.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { sizeOf } from "./remove.js";
import { pruneStore } from "./retention.js";
import { verifyRun } from "./verify.js";

const DAY = 86_400_000;
const shared = randomBytes(2_000_000);

/** Runs named by their age in days, stored in no order, each with a megabyte of its own. */
function storeOf(...more) {
  const aged = (days) =>
    sampleRun({ id: `d${days}`, endedAt: Date.now() - days * DAY, files: { shared, own: randomBytes(1e6) } });
  const store = tempStore(...[20, 40, 1, 30, 10].map(aged), ...more);
  store.assess("d40", "decision", { on: "cheating", verdict: "clean", reviewer: "reviewer" });
  return { store, ids: () => store.runs().map(({ id }) => id) };
}

test("an age removes older runs, but none with a decision unless told to, and none without a time", async () => {
  const { store, ids } = storeOf(sampleRun({ id: "timeless", startedAt: null, endedAt: null }));
  const gc = async (...args) => (await proctor(["gc", ...args], { store: store.folder })).stdout;
  expect(await gc("--older-than", "2w", "--dry-run")).toMatch(
    /^Would remove 2 runs: d20, d30.\nKept 1 run with/,
  );
  expect(ids()).toHaveLength(6);
  expect(await gc("--older-than", "2w")).toMatch(/^Removed 2 runs.*Freed/s);
  expect(ids()).toEqual(["d40", "d1", "d10", "timeless"]);
  await gc("--older-than", "48h", "--include-decided");
  expect(ids()).toEqual(["d1", "timeless"]);
  expect(verifyRun(store, "d1").ok).toBe(true);
});

test.each([
  [9e6, ["d20", "d40", "d1", "d30", "d10"]],
  [6e6, ["d40", "d1", "d10"]],
  // Their contents would fit, but not with the rest of the store.
  [5.1e6, ["d40", "d1"]],
])("a size of %d bytes removes the oldest runs, and no more than it must", (maxSize, left) => {
  const { store, ids } = storeOf();
  expect(pruneStore(store, { maxSize })).toMatchObject({ spared: 0, tooLarge: undefined });
  expect(ids()).toEqual(left);
  expect(sizeOf(store.folder)).toBeLessThan(maxSize);
  expect(left.filter((id) => !verifyRun(store, id).ok)).toEqual([]);
});

test("a reader that keeps the write-ahead log from being emptied costs no run", () => {
  const { store, ids } = storeOf();
  const reader = new Sqlite(store.db.$client.name);
  onTestFinished(() => reader.close());
  reader.exec("begin; select count(*) from runs");
  store.db.$client.pragma("busy_timeout = 0");
  expect(pruneStore(store, { maxSize: 6e6 }).tooLarge).toBeUndefined();
  expect(ids()).toEqual(["d40", "d1", "d10"]);
});

test("two at once remove no more than one does", async () => {
  const { store, ids } = storeOf();
  const gc = () => proctor(["gc", "--max-size", "6MB"], { store: store.folder });
  expect((await Promise.all([gc(), gc()])).map(({ code }) => code)).toEqual([0, 0]);
  expect(ids()).toEqual(["d40", "d1", "d10"]);
});

test("says so when decisions keep the store above the size", () => {
  const { store, ids } = storeOf();
  expect(pruneStore(store, { maxSize: 1e6 })).toMatchObject({ spared: 1, tooLarge: expect.any(Number) });
  expect(ids()).toEqual(["d40"]);
});

test("a size removes nothing while a run is recording, as nothing could be freed", () => {
  const { store } = storeOf(sampleRun({ id: "live", status: "recording" }));
  expect(pruneStore(store, { maxSize: 1e6 })).toMatchObject({ removed: [], waitingFor: "live" });
});

test.each([["--max-size", "2"], ["--max-size", "-1GB"], ["--older-than", "3m"], ["--dry-run"]])(
  "gc %s %s is refused",
  async (...args) => {
    const store = tempStore(sampleRun());
    expect((await proctor(["gc", ...args], { store: store.folder })).code).toBe(2);
    expect(store.runs()).toHaveLength(1);
  },
);
