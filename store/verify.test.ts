import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { proctor } from "../testing/cli.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { sha256 } from "../trajectory/ids.js";
import { createRecordCache } from "../viewer/api/stored-record.js";
import { createCatalogue } from "../viewer/review/catalogue.js";
import { alterationOf, startCheck, verifyRun } from "./verify.js";

const NOTHING = { items: [], citations: [], history: [], replays: [] };

function auditedStore(moreEvents = 0) {
  const events = [
    { kind: "read", path: "a" },
    { kind: "read", path: "b" },
    ...Array.from({ length: moreEvents }, () => ({ kind: "read", path: "a" })),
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
  expect([verifyRun(store, "last").ok, alterationOf(store, "last")]).toEqual([true, undefined]);
  new Sqlite(join(store.folder, "proctor.db")).exec(statement).close();
  expect(verifyRun(store, "last")).toMatchObject({ ok: false, problem });
  expect(alterationOf(store, "last")).toEqual(problem);
});

test("a run that is altered after it passed gets no verdict from audit, export or the viewer", async () => {
  const store = auditedStore();
  const cli = (...args) => proctor(args, { store: store.folder });
  const { verdict } = createRecordCache(store)("last");
  expect((await cli("audit", "last")).code).toBe(0);
  expect(verdict().audit).toBeDefined();
  store.db.$client.exec("update events set body = replace(body, '/b', '/c')");
  expect(verdict()).toEqual({ ...NOTHING, altered: "event e2 was altered" });

  const said = expect.stringContaining("does not verify: event e2 was altered");
  expect(await cli("audit", "last")).toMatchObject({ code: 2, stdout: "", stderr: said });
  const page = await cli("export", "last", "--format", "html");
  expect(page).toMatchObject({
    code: 1,
    stderr: said,
    stdout: expect.stringContaining("event e2 was altered"),
  });
});

test("the viewer opens a long run at once, and withholds its verdict until another thread has checked it", async () => {
  const store = auditedStore(20_000);
  await proctor(["audit", "last"], { store: store.folder });
  const { verdict } = createRecordCache(store)("last");
  const pending = { ...NOTHING, verifying: { audited: true } };
  let writes = 0;
  /** The first answer after the wait, in a store that something else keeps writing to. */
  function verified() {
    expect(verdict()).toEqual(pending);
    const settled = () => {
      store.cache.set("busy", String(++writes));
      const answer = verdict();
      return answer.verifying ? undefined : answer;
    };
    return vi.waitUntil(settled, { timeout: 60_000 });
  }
  expect((await verified()).audit).toBeDefined();
  store.db.$client.exec("update messages set body = replace(body, 'Go', 'Stop')");
  expect(await verified()).toEqual({ ...NOTHING, altered: "message m1 was altered" });
});

test("a check that began before an alteration does not replace one that found it", () => {
  const store = auditedStore();
  const { id } = store.summary("last");
  const keep = startCheck(store, id);
  store.db.$client.exec("update messages set body = replace(body, 'Go', 'Stop')");
  expect(alterationOf(store, id)).toBe("message m1 was altered");
  expect(keep(undefined).problem).toBe("message m1 was altered");
});

test("lists and figures drop the stored verdict of an altered run", async () => {
  const store = auditedStore();
  const cli = (...args) => proctor(args, { store: store.folder });
  await cli("audit", "last");
  expect(createCatalogue(store)()[0].audit).toBeDefined();
  store.db.$client.exec("update events set body = replace(body, '/b', '/c')");

  expect(createCatalogue(store)()).toMatchObject([{ audit: undefined, altered: true }]);
  expect((await cli("runs")).stdout).toContain("ALTERED");
  const shown = JSON.parse((await cli("show", "last", "--json")).stdout);
  expect(shown).toMatchObject({ audit: null, altered: "event e2 was altered" });
  const report = await cli("report", "--json");
  expect(report.stderr).toContain("does not verify");
  expect(JSON.parse(report.stdout).groups).toMatchObject([{ runs: 1, audited: 0 }]);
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
