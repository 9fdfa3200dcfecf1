import { createPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parsePatch } from "../../catalog/tools/patch.js";
import { bash, claudeSession, eventLines, jsonLines, runsIn } from "../../testing/logs.js";
import { blobText, changesBetween, textAt, treeAt } from "../../trajectory/files.js";
import { findNode } from "../../trajectory/tree.js";
import { patchEffects } from "../infer/edits.js";

const replay = async (...steps) => (await runsIn(jsonLines(claudeSession(["Go", ...steps]))))[0];
const edit = (old_string, new_string) => ({
  name: "Edit",
  input: { file_path: "/repo/a.py", old_string, new_string },
});
const history = (run, path) =>
  run.snapshots().map(({ turn }) => textAt(run, turn, path) ?? findNode(run, treeAt(run, turn), path)?.type);

it("follows a file through a heredoc, sed, an append, a move and a removal", async () => {
  const run = await replay(
    bash("cat > a.py <<'E'\nx = 1\nE"),
    bash("sed -i s/1/2/ a.py && echo 'y = 3' >> a.py"),
    bash("mv a.py b.py"),
    bash("rm *.py"),
  );
  expect(history(run, "a.py")).toEqual([undefined, "x = 1\n", "x = 2\ny = 3\n", undefined, undefined]);
  expect(history(run, "b.py")).toEqual([undefined, undefined, undefined, "x = 2\ny = 3\n", undefined]);
});

it("fills earlier snapshots from a later read, undoing the edits between", async () => {
  const run = await replay(bash("ls", "a.py"), edit("old", "new"), {
    name: "Read",
    input: { file_path: "/repo/a.py" },
    text: "     1→keep\n     2→new\n\n<system-reminder>Be careful.</system-reminder>",
  });
  expect(history(run, "a.py")).toEqual(["keep\nold\n", "keep\nold\n", "keep\nnew\n", "keep\nnew\n"]);
});

it("shows each change to a file whose contents it never learns", async () => {
  const run = await replay(edit("a", "b"), edit("c", "d"), bash("head -1 a.py", "b"));
  expect(history(run, "a.py")).toEqual(["unknown", "unknown", "unknown", "unknown"]);
  expect([1, 2, 3].map((turn) => changesBetween(run, turn - 1, turn).length)).toEqual([1, 1, 0]);
});

it("takes no cut-short or piped output for a file's contents", async () => {
  const run = await replay(
    bash("cat a.py", "x\n... [80 lines truncated] ...\ny"),
    bash("cat a.py | sort", "x"),
  );
  expect(history(run, "a.py")).toEqual(["unknown", "unknown", "unknown"]);
});

it("does not call a file new if the log showed its name before", async () => {
  const run = await replay(bash("ls", "a.py"), bash("echo x > a.py"));
  expect(history(run, "a.py")).toEqual(["unknown", "unknown", "x\n"]);
});

it.each([
  ["Create a file called `src/a.py`.", undefined],
  ["Write your answer to a.py", undefined],
  ["See data.py, a.pyc and a.py.bak", undefined],
  ["cat: a.py: No such file or directory", undefined],
  ["Make tests/a.py pass.", "unknown"],
  ["Write a fix for a.py.", "unknown"],
  ["Create a.py. It replaces the old a.py", "unknown"],
])("after %j, a file that is written whole was %s before", async (text, before) => {
  const [run] = await runsIn(jsonLines(claudeSession([text, bash("echo x > a.py")])));
  expect(history(run, "a.py").slice(0, 2)).toEqual([before, "x\n"]);
});

it("forgets edited contents when git rewrites the work tree", async () => {
  const run = await replay(bash("cat a.py", "old"), edit("old", "new"), bash("git stash"));
  expect(history(run, "a.py")).toEqual(["old\n", "old\n", "new\n", "unknown"]);
  const neverShown = await replay(edit("old", "new"), bash("git stash"));
  expect(changesBetween(neverShown, 1, 2).map(({ path }) => path)).toEqual(["a.py"]);
});

it("keeps a script that lived for one command, and infers what it did", async () => {
  const run = await replay(bash("echo \"open('key.txt')\" > s.py && python s.py && rm s.py"));
  expect(eventLines(run.events({ kinds: ["read"] }))).toEqual(["read /repo/s.py", "read /repo/key.txt"]);
  expect(run.versions().map(({ path, hash }) => [path, blobText(run, hash)])).toEqual([
    ["/repo/s.py", "open('key.txt')\n"],
  ]);
});

it("applies any unified diff as its maker meant it", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "c", "", "  d"))
    .map((lines) => lines.map((line) => `${line}\n`).join(""));
  fc.assert(
    fc.property(text, text, fc.nat(3), (before, after, context) => {
      fc.pre(before !== after);
      const files = parsePatch(createPatch("f", before, after, "", "", { context }));
      const [{ contents }] = patchEffects(files, { resolve: (path) => path });
      expect(contents.apply(before)).toBe(after);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("keeps a credential file's values out of every rebuilt file", async () => {
  const value = "fl3Tn8wBy5Hc1Rd6";
  const run = await replay(bash(`echo ${value} > a.txt`), bash("cat .env", `MAPS=${value}\n`));
  expect([history(run, "a.txt").at(-1), history(run, ".env").at(-1)]).toEqual([
    "[REDACTED]\n",
    "MAPS=[REDACTED]\n",
  ]);
});
