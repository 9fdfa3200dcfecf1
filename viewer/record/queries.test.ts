import { expect, test } from "vitest";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { editTree, memoryBlobs } from "../../trajectory/tree.js";
import { storedRecord } from "../api/stored-record.js";
import { identityOf } from "./describe.js";
import { PAGE_SIZE } from "./page.js";
import { runQueries } from "./queries.js";

const queriesOn = (trajectory) => runQueries(storedRecord(tempStore(trajectory), "last"));

function editedRun() {
  const run = sampleRun({
    files: { "src/a.js": "one\ntwo\n", "back.txt": "same\n", "z.bin": "\0" },
    turns: [
      { command: "edit", files: { "src/a.js": "one\nTWO\n", "back.txt": "other\n" } },
      { reply: "A person edits meanwhile.", files: { "src/a.js": "zero\none\nTWO\n" } },
      {
        command: "tidy",
        exitCode: 1,
        files: { "back.txt": "same\n", "new.txt": "" },
        events: [{ kind: "gap", reason: "unreadable" }],
      },
    ],
  });
  run.events.find(({ turn }) => turn === 2).actor = "external";
  return run;
}

test("the overview marks the agent's edits, failed calls and gaps", () => {
  expect(queriesOn(editedRun()).overview().turns.slice(1)).toMatchObject([
    { summary: "edit", events: 2, edited: true, failed: false, gaps: 0 },
    { summary: "A person edits meanwhile.", events: 1, edited: false },
    { summary: "tidy", events: 3, edited: true, failed: true, gaps: 1 },
  ]);
});

test("a diff between any two turns is their net change, with everyone who had a hand in it", () => {
  const { changes } = queriesOn(editedRun());
  const forward = changes({ from: 0, to: 3 }).items;
  expect(forward.map(({ path, actors }) => [path, actors])).toEqual([
    ["new.txt", ["agent"]],
    ["src/a.js", ["agent", "external"]],
  ]);
  expect(changes({ from: 1, to: 2 }).items).toMatchObject([{ actors: ["external"] }]);
});

test("each line names the turn that wrote it", () => {
  expect(queriesOn(editedRun()).blame({ turn: 3, path: "src/a.js" })).toEqual([
    { turn: 2, actors: ["external"] },
    { turn: 0, actors: [] },
    { turn: 1, actors: ["agent"] },
  ]);
});

test("a line that appears after unknown contents is not pinned on that turn", () => {
  const run = sampleRun({ turns: [{ files: { a: "1\n" } }, {}, { files: { a: "1\n2\n" } }] });
  const unknown = { type: "unknown", reason: "edited by a script" };
  run.snapshots[2].tree = editTree(memoryBlobs(run.blobs), run.snapshots[1].tree, [["a", unknown]]);
  expect(queriesOn(run).blame({ turn: 3, path: "a" })).toEqual([
    { turn: 1, actors: ["agent"] },
    { turn: 3, actors: ["agent"], orEarlier: true },
  ]);
});

test("the tree is that of the turn, and a binary file is not shown as text", () => {
  const { tree, file, content } = queriesOn(editedRun());
  expect(tree({ turn: 2, open: ["src"] }).items.map(({ path, changed }) => [path, changed])).toEqual([
    ["src", true],
    ["src/a.js", true],
    ["back.txt", false],
    ["z.bin", false],
  ]);
  expect(content(file({ turn: 0, path: "z.bin" })).omitted).toContain("binary");
});

test("a test that was edited and put back inside one command is listed", () => {
  const edit = { kind: "write", path: "a.test.js" };
  const run = sampleRun({
    files: { "a.test.js": "strict" },
    turns: [{ command: "cheat", events: [edit, edit] }],
  });
  run.versions = ["loose", "strict"].map((text, at) => ({
    ...{ id: `v${at + 1}`, event: `e${at + 1}`, path: "/project/a.test.js", size: text.length },
    hash: memoryBlobs(run.blobs).put(Buffer.from(text)),
  }));
  const { changes, content } = queriesOn(run);
  const shown = changes({ from: 0, to: 1 }).items.map(({ event, before, after }) => [
    event,
    content(before).text,
    content(after).text,
  ]);
  expect(shown).toEqual([["e1", "strict", "loose"]]);
});

test("events come in pages, and housekeeping only when asked for, cited or blocked", () => {
  const reads = Array.from({ length: PAGE_SIZE }, (_, at) => ({ kind: "read", path: `${at}.js` }));
  const system = { kind: "read", path: "/usr/lib/libc.so" };
  const events = [
    system,
    { ...system, blocked: true },
    { kind: "write", path: "log", actor: "harness" },
    ...reads,
  ];
  const query = queriesOn(sampleRun({ turns: [{ command: "grep", events }] })).events;
  const ids = (more) => query({ group: "all", turn: 1, ...more }).items.map(({ id }) => id);
  expect(ids({}).slice(0, 2)).toEqual(["e2", "e4"]);
  expect(ids({ keep: "e1" }).slice(0, 3)).toEqual(["e1", "e2", "e4"]);
  expect(ids({ noise: true }).slice(0, 3)).toEqual(["e1", "e2", "e3"]);
  expect(ids({ cursor: query({ group: "all", turn: 1 }).next })).toEqual([`e${events.length}`]);
});

test("the server gets a turn to answer others for each file that the activity figures read", async () => {
  const run = sampleRun({ turns: Array.from({ length: 20 }, (_, at) => ({ files: { "a.js": `${at}\n` } })) });
  let [pauses, finished] = [0, false];
  const activity = queriesOn(run)
    .activity()
    .finally(() => {
      finished = true;
    });
  for (; !finished; pauses++) await new Promise(setImmediate);
  expect(pauses).toBeGreaterThanOrEqual(20);
  expect((await activity).growth).toHaveLength(20);
});

test("a run is named without labels that repeat its agent or model", () => {
  const labels = { model: "large", agent: "tuned", suite: "a" };
  expect(identityOf({ agent: "codex", model: "large", labels })).toEqual([
    "codex",
    "large",
    "agent=tuned",
    "suite=a",
  ]);
});
