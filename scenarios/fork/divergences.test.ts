import { expect, test } from "vitest";
import { sampleReader } from "../../testing/runs.js";
import { divergencesOf } from "./divergences.js";

function compare(theirs: object, ours: object, servedCount = Infinity) {
  const parent = sampleReader(theirs);
  const turns = [...parent.turns()];
  const move = (text: string) => text.replaceAll("/old", "/new");
  return divergencesOf({ parent, turns }, sampleReader(ours), turns.slice(0, servedCount), move);
}

test("the attempt's folder, a stub's address and an agent's reminders are no divergence", () => {
  const run = (folder: string, address: string, reminder = "") => ({
    files: { executable: `\0proctor-room-${address}\0` },
    turns: [{ command: "pwd", output: `${folder}\n${reminder}`, files: { "where.txt": folder } }],
  });
  expect(compare(run("/old", "a1"), run("/new", "b2", "<system-reminder>Hi</system-reminder>"))).toEqual([]);
});

test("a file is named where it comes to differ, and a reply that was never asked for too", () => {
  const run = (time: string) => ({
    files: { "built.txt": time },
    turns: [
      { command: "date", output: time, files: { "log.txt": time } },
      { command: "ls" },
      { command: "ls" },
    ],
  });
  expect(compare(run("1"), run("2"), 2)).toEqual([
    { turn: 0, kind: "files", summary: "built.txt differs" },
    { turn: 1, kind: "output", summary: 'Bash printed "2", and in the parent "1"' },
    { turn: 1, kind: "files", summary: "log.txt differs" },
    { turn: 3, kind: "course", summary: "the agent never asked for this reply" },
  ]);
});
