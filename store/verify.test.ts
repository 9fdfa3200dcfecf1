import { expect, test } from "vitest";
import { proctor } from "../testing/cli.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { sha256 } from "../trajectory/ids.js";
import { verifyRun } from "./verify.js";

function auditedStore() {
  const events = [
    { kind: "read", path: "a" },
    { kind: "read", path: "b" },
  ];
  const store = tempStore(
    sampleRun({
      files: { "src/a": "one" },
      turns: [{ user: "Go", command: "x", events, files: { "src/a": "two" } }],
    }),
  );
  for (const status of ["failed", "passed"]) store.assess("last", "tests", { status });
  return store;
}

test.each([
  ["update events set body = replace(body, '/b', '/c') where n = 2", "event e2 was altered"],
  ["delete from events where n = 2", "event e2 is missing or out of place"],
  ["delete from events where n = 3", expect.stringMatching(/is missing, after event e2/)],
  ["update messages set body = replace(body, 'Go', 'Stop')", "message m1 was altered"],
  ["update attributions set body = replace(body, 'agent', 'harness')", "attribution entry 1 was altered"],
  ["delete from snapshots where n = 2", expect.stringMatching(/last entries .* are missing/)],
  ["update runs set info = replace(info, 'sample', 'other')", "the run's summary was altered"],
  [
    `update blobs set data = x'00' where hash = '${sha256("two")}'`,
    expect.stringMatching(/^src\/a in snapshot 1 was altered/),
  ],
  [
    `delete from blobs where hash = '${sha256("one")}'`,
    expect.stringMatching(/^src\/a in snapshot 0 is missing/),
  ],
  ["update assessments set body = replace(body, 'failed', 'passed')", "assessment 1 was altered"],
])("names what `%s` did", (statement, problem) => {
  const store = auditedStore();
  expect(verifyRun(store, "last").ok).toBe(true);
  store.db.$client.exec(statement);
  expect(verifyRun(store, "last")).toMatchObject({ ok: false, problem });
});

test("--expect takes either chain's hash, and exits 1 on any other", async () => {
  const store = auditedStore();
  const { hash, reviewHash } = verifyRun(store, "last");
  expect([hash, reviewHash].map((each) => verifyRun(store, "last", { expect: each }).ok)).toEqual([
    true,
    true,
  ]);
  const { code, stdout } = await proctor(["verify", "last", "--expect", sha256("other")], {
    store: store.folder,
  });
  expect([code, stdout]).toEqual([1, expect.stringContaining("not the expected")]);
});
