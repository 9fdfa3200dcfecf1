import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { textAt } from "../trajectory/files.js";
import { readTrajectory } from "../trajectory/trajectory.js";
import { openStore } from "./store.js";

const reads = (count) =>
  Array.from({ length: count }, (_, index) => ({ kind: index % 3 ? "read" : "list", path: `f${index}` }));
const busyRun = () =>
  sampleRun({
    files: { "a.txt": "one" },
    turns: [
      { command: "ls", events: reads(700), files: { "a.txt": "two" } },
      {
        command: "make",
        events: [
          { kind: "exec", argv: ["make"] },
          ...reads(90),
          { kind: "read", path: "x", actor: "harness" },
        ],
      },
    ],
  });

test.each([
  {},
  { kinds: ["exec", "list", "write"] },
  { turn: 2 },
  { toolCall: "call_1", kinds: ["write"] },
  { actor: "harness" },
  { after: "e650", kinds: ["read"] },
])("a stored run answers %j as the one in memory does", (filter) => {
  const trajectory = busyRun();
  const expected = [...readTrajectory(trajectory).events(filter)];
  expect(expected.length).toBeGreaterThan(0);
  expect([...tempStore(trajectory).reader("last").events(filter)]).toEqual(expected);
});

test("keeps files of any size", () => {
  const large = "x".repeat(3 << 20);
  const reader = tempStore(sampleRun({ files: { small: "", large } })).reader("last");
  expect(textAt(reader, 0, "small")).toBe("");
  expect(textAt(reader, 0, "large") === large).toBe(true);
});

test("a later attribution overrides an earlier one, but not for a reader made before it", () => {
  const trajectory = busyRun();
  const store = tempStore(trajectory);
  const before = store.reader("last");
  store.append(trajectory.run.id, [
    { type: "attribution", value: { cause: 1, turn: 2, toolCall: null, actor: "harness" } },
  ]);
  expect(store.reader("last").event("e1")).toMatchObject({ turn: 2, actor: "harness" });
  expect(before.event("e1")).toMatchObject({ turn: 1, actor: "agent" });
});

test("finds a run by id, prefix or `last`, and says why it cannot", () => {
  const store = tempStore(sampleRun({ id: "abc1" }), sampleRun({ id: "abd2" }));
  expect(["abc1", "abc", "last"].map((reference) => store.summary(reference).id)).toEqual([
    "abc1",
    "abc1",
    "abd2",
  ]);
  expect(() => store.reader("ab")).toThrow(/several runs.*abc1, abd2/);
  expect(() => store.reader("zz")).toThrow(/No run matches "zz"/);
});

test("keeps every assessment without changing the run's hash", () => {
  const store = tempStore(sampleRun());
  const { hash } = store.summary("last");
  store.assess("last", "tests", { status: "failed" });
  store.assess("last", "tests", { status: "passed" });
  expect(store.assessments("last", "tests").map(({ value }) => value.status)).toEqual(["failed", "passed"]);
  expect(store.latest("last", "tests")).toMatchObject({ record: hash, value: { status: "passed" } });
  expect(store.summary("last").hash).toBe(hash);
});

test("several processes can create one store at once, private and in WAL mode", async () => {
  const folder = join(tempFolder(), "store");
  const results = await Promise.all([1, 2, 3, 4].map(() => proctor(["runs", "--json"], { store: folder })));
  expect(results.map(({ code, stdout }) => [code, stdout])).toEqual(Array(4).fill([0, "[]\n"]));
  expect([folder, join(folder, "proctor.db")].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);
  const store = openStore(folder);
  expect(store.db.$client.pragma("journal_mode", { simple: true })).toBe("wal");
  store.close();
});

test("refuses a store from a newer version and leaves it untouched", () => {
  const folder = tempFolder();
  const store = openStore(folder);
  store.db.$client.pragma("user_version = 999");
  store.close();
  const before = readFileSync(join(folder, "proctor.db"));
  expect(() => openStore(folder)).toThrow(/newer Proctor.*999/);
  expect(readFileSync(join(folder, "proctor.db")).equals(before)).toBe(true);
});
