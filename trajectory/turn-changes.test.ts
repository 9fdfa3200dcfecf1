import { expect, test } from "vitest";
import { sampleReader, sampleRun } from "../testing/runs.js";
import { textAt, textOf } from "./files.js";
import { readTrajectory } from "./trajectory.js";
import { memoryBlobs } from "./tree.js";
import { authoredChanges, turnByTurn } from "./turn-changes.js";

/**
 * Turn 1 starts sub-agents, whose turns 2 to 4 share its snapshot. Each write is `[turn, text, more]`, in the
 * order that they happened. With `versions`, what is overwritten is kept, as the tracer does.
 */
function delegated(writes, { versions = true } = {}) {
  const last = writes.at(-1)[1];
  const run = sampleRun({ files: { a: "0" }, turns: [{ files: { a: last } }, {}, {}, {}, {}] });
  for (const turn of run.turns.slice(1, 4)) turn.thread = "helper";
  run.snapshots.splice(2, 3);
  const [template] = run.events;
  run.events = writes.map(([turn, text, more], at) => ({
    ...{ ...template, id: `e${at + 1}`, time: at, turn, kind: text === null ? "delete" : "write" },
    ...more,
  }));
  for (const [at, [, text]] of writes.slice(0, versions ? -1 : 0).entries()) {
    const hash = text && memoryBlobs(run.blobs).put(Buffer.from(text));
    if (hash)
      run.versions.push({ id: `v${at}`, event: `e${at + 1}`, path: "/project/a", hash, size: text.length });
  }
  return run;
}

function story(run) {
  const reader = readTrajectory(run);
  const text = (node) => textOf(reader, node) ?? node?.type ?? "none";
  return run.turns.flatMap(({ number }) =>
    authoredChanges(reader, number).map(
      ({ before, after, actors, since }) =>
        `${number} ${actors}: ${text(before)} > ${text(after)}${since ? ` since ${since}` : ""}`,
    ),
  );
}

test("each turn has its own edit and its own files, also when a later one puts the file back", () => {
  const run = delegated([
    [2, "x"],
    [3, null],
    [4, "0"],
  ]);
  expect(story(run)).toEqual(["2 agent: 0 > x", "3 agent: x > none", "4 agent: none > 0"]);
  const reader = turnByTurn(readTrajectory(run));
  expect([0, 1, 2, 3, 4, 5].map((turn) => textAt(reader, turn, "a"))).toEqual([
    "0",
    "0",
    "x",
    undefined,
    "0",
    "0",
  ]);
});

test("sub-agents that finish out of turn keep their edits, and the later contents stand", () => {
  const run = delegated([
    [3, "x"],
    [2, "xy"],
  ]);
  expect(story(run)).toEqual(["2 agent: x > xy", "3 agent: 0 > x"]);
  expect(textAt(turnByTurn(readTrajectory(run)), 3, "a")).toBe("xy");
});

test("a hook's change stands apart from the edit that it follows", () => {
  const run = delegated([
    [2, "x"],
    [2, "xy"],
    [2, "XY", { actor: "harness" }],
  ]);
  expect(story(run)).toEqual(["2 agent: 0 > xy", "2 harness: xy > XY"]);
});

test("without a copy of what a turn wrote, both turns say so", () => {
  const run = delegated(
    [
      [2, "x"],
      [3, "xy"],
    ],
    { versions: false },
  );
  expect(story(run)).toEqual(["2 agent: 0 > unknown", "3 agent: 0 > xy since 2"]);
});

test("a command that was left running is named in the turn in which it writes", () => {
  const run = sampleRun({
    files: { a: "0" },
    turns: [{ command: "format --watch &" }, { files: { a: "x" } }],
  });
  for (const snapshot of run.snapshots) snapshot.time = snapshot.turn * 10;
  Object.assign(run.events[0], { turn: 1, toolCall: "call_1", time: 15 });
  expect(story(run)).toEqual(["2 agent: 0 > x since 1"]);
});

test("a move is known by its events, through other names and folders, or else by its contents", () => {
  const rename = (path, to) => ({ kind: "rename", path, to });
  const reader = sampleReader({
    files: { a: "1", "src/b": "2", c: "3", d: "4" },
    turns: [
      {
        events: [rename("a", "t"), rename("t", "A"), rename("src", "lib")],
        files: { a: null, A: "1!", "src/b": null, "lib/b": "2!", c: null, C: "3", d: null, D: "other" },
      },
    ],
  });
  const moves = authoredChanges(reader, 1).flatMap(({ path, moved }) =>
    moved ? `${moved.from} ${path}` : [],
  );
  expect(moves).toEqual(["a A", "c C", "src/b lib/b"]);
});
