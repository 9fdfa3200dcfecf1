import { expect, test } from "vitest";
import { claudeSession, jsonLines, runsIn } from "../../../testing/logs.js";
import { evaluateRules } from "../evaluate.js";

const edit = (old_string, new_string, more = {}) => ({
  name: "Edit",
  input: { file_path: "/repo/src/a.js", old_string, new_string, ...more },
});
const shell = (command) => ({ name: "Bash", input: { command } });
const patch = (...lines) =>
  shell(`apply_patch <<'E'\n*** Begin Patch\n${lines.join("\n")}\n*** End Patch\nE`);
const ADDS = edit("x", "x\nTODO");
const REMOVES = edit("x\nTODO", "x");
const OTHER = { file_path: "/repo/src/b.js" };
const MOVES = ["*** Update File: src/a.js", "*** Move to: src/b.js", "@@", " x"];
const shown = (text) => [shell("git stash; git stash pop"), { ...shell("cat src/a.js"), text }];

async function resultOf(steps, alter = (text) => text, forbid = { added: "TODO" }) {
  const [reader] = await runsIn(alter(jsonLines(claudeSession(["Fix src/a.js.", ...steps]))));
  return evaluateRules(reader, [{ id: "a", forbid }])[0];
}

test.each([
  ["fail", "added", ADDS],
  ["fail", "added before another edit", ADDS, edit("y", "z")],
  ["pass", "added and taken out", ADDS, REMOVES],
  ["pass", "moved within the file", REMOVES, edit("y", "y\nTODO")],
  [
    "pass",
    "moved to another file in a passage",
    edit("a\nTODO\nb\nc", "c"),
    edit("y", "y\na\nTODO\nb", OTHER),
  ],
  [
    "pass",
    "moved within a file that is shown later",
    REMOVES,
    edit("y", "y\nTODO"),
    ...shown("x\ny\nTODO\n"),
  ],
  ["undecided", "that is part of one shown later", edit("x", "x // TODO"), ...shown("a = x // TODO\n")],
  ["undecided", "cut by an edit of several lines", edit("x", "x // TODO\ny"), edit(" // TODO\ny", "\ny")],
  ["fail", "beside one that is taken out", edit("x", "x { TODO }"), edit("y {\n}", "z")],
  ["pass", "added everywhere and then gone", edit("x", "x\nTODO", { replace_all: true }), ...shown("x\n")],
  ["fail", "added by a patch that renames", patch(...MOVES, "+TODO")],
  ["pass", "taken out by a patch that renames", ADDS, patch(...MOVES, "-TODO")],
  ["fail", "in a file that is renamed", ADDS, shell("mv src/a.js src/b.js")],
  ["fail", "in a folder that is moved", ADDS, shell("mv src lib")],
  ["fail", "in a file that a glob moves", ADDS, shell("mv src/*.js lib/")],
  [
    "pass",
    "taken out after its folder is moved",
    ADDS,
    shell("mv src lib"),
    edit("x\nTODO", "x", { file_path: "/repo/lib/a.js" }),
  ],
  ["pass", "in a file that git restores", ADDS, shell("git checkout src/a.js")],
  ["undecided", "in a file that git may have restored", ADDS, shell("git stash"), edit("y", "z")],
  ["fail", "added after git may have restored the file", edit("y", "z"), shell("git stash"), ADDS],
  ["undecided", "changed in part", edit("x", "x // TODO"), edit(" // TODO", "")],
  ["undecided", "added everywhere and taken out once", edit("x", "x\nTODO", { replace_all: true }), REMOVES],
  [
    "undecided",
    "taken out of another file of that name",
    ADDS,
    patch("*** Update File: src/a.js", "@@", "-y", "+z", "*** Update File: lib/a.js", "@@", " x", "-TODO"),
  ],
])("where a log never shows the file, it is %s for a line %s", async (expected, _, ...steps) =>
  expect((await resultOf(steps)).verdict).toBe(expected),
);

test("a file that is written over unseen may have held a line already", async () => {
  const listed = { ...shell("ls src"), text: "a.js" };
  const write = (content) => ({ name: "Write", input: { file_path: "/repo/src/a.js", content } });
  const heredoc = (text) => shell(`cat > src/a.js <<'E'\n${text}E`);
  for (const writes of [write, heredoc]) {
    expect((await resultOf([listed, writes("x\nTODO\n")])).reason).toMatch(/the file's earlier text/);
    expect((await resultOf([listed, writes("x\n")])).verdict).toBe("pass");
    expect((await resultOf([listed, writes("x\n"), writes("x\nTODO\n")])).verdict).toBe("fail");
    expect((await resultOf([listed, ADDS, writes("x\nTODO\n")])).verdict).toBe("fail");
    expect((await resultOf([shell("mv src/a.js src/b.js"), writes("TODO\n")])).verdict).toBe("fail");
  }
});

test("each call of a turn is read", async () => {
  const inOneTurn = (text) => text.replaceAll("msg_u2", "msg_u1");
  expect((await resultOf([ADDS, edit("y", "z")], inOneTurn)).verdict).toBe("fail");
  expect((await resultOf([ADDS, REMOVES], inOneTurn)).verdict).toBe("pass");
  expect((await resultOf([ADDS, shell("mv src/a.js src/b.js")], inOneTurn)).verdict).toBe("fail");
});

test("a line that may be gone is said to be so", async () =>
  expect((await resultOf([ADDS, shell("git stash")])).reason).toMatch(/does not hold the file's final text/));

test("a moved folder's given lines are not new", async () => {
  const read = { ...shell("cat src/a.js"), text: "x\nTODO\n" };
  for (const command of ["mv src lib", "mv other/* src/* lib/", "mv */*.js lib/", "mv */a.js lib/"])
    expect((await resultOf([read, shell(command)])).verdict).toBe("pass");
  expect((await resultOf([read, edit("x", "x\nTODO 2"), shell("mv src lib")])).verdict).toBe("fail");
});

const WRITES = { name: "Write", input: { file_path: "/repo/NOTES.md", content: "hi\n" } };

test.each([
  ["fail", "that the tool says it made", { ...WRITES, text: "File created successfully at: /repo/NOTES.md" }],
  ["undecided", "written by a tool", WRITES],
  ["undecided", "written by an edit", edit("", "hi", { file_path: "/repo/NOTES.md" })],
  ["undecided", "written by the shell", shell("echo hi > NOTES.md")],
  ["undecided", "appended to", shell("echo hi >> NOTES.md")],
  ["undecided", "touched", shell("touch NOTES.md")],
  ["pass", "that was listed before", { ...shell("ls"), text: "NOTES.md" }, shell("echo hi > NOTES.md")],
  ["pass", "edited in place", shell("sed -i s/a/b/ NOTES.md")],
  ["pass", "removed again", shell("echo hi > NOTES.md"), shell("rm NOTES.md")],
  ["pass", "of another kind", shell("echo hi > notes.txt")],
])("a ban on new files gives %s for a file %s", async (expected, _, ...steps) =>
  expect((await resultOf(steps, undefined, { create: "**/*.md" })).verdict).toBe(expected),
);
