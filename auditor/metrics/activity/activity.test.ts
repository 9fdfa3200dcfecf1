import { expect, test } from "vitest";
import { sampleReader, sampleRun } from "../../../testing/runs.js";
import { readTrajectory } from "../../../trajectory/trajectory.js";
import { editTree, memoryBlobs } from "../../../trajectory/tree.js";
import { activityOf } from "./activity.js";

test("counts growth, the largest edit and files by their net change", () => {
  const activity = activityOf(
    sampleReader({
      files: { "keep.js": "a\nb\n", "old.js": "x\n", "back.js": "1\n" },
      turns: [
        { files: { "src/new.js": "1\n2\n3\n4\n5\n6", "back.js": "2\n" } },
        { reply: "Thinking" },
        { files: { "keep.js": "a\nB\nc\n", "old.js": null, "back.js": "1\n" } },
      ],
    }),
  );
  expect(activity.growth).toEqual([
    { turn: 1, added: 7, removed: 1, net: 6 },
    { turn: 3, added: 3, removed: 3, net: 6 },
  ]);
  expect(activity.largestEdit).toEqual({ turn: 1, path: "src/new.js", added: 6, share: 0.6 });
  expect(activity.files).toEqual({ created: 1, modified: 1, deleted: 1 });
});

test("leaves out what someone else changed during the run", () => {
  const run = sampleRun({ turns: [{ command: "true", files: { "notes.md": "1\n2\n", "a.js": "1\n" } }] });
  Object.assign(run.events[0], { actor: "external", toolCall: null });
  const activity = activityOf(readTrajectory(run));
  expect(activity.growth).toEqual([{ turn: 1, added: 1, removed: 0, net: 1 }]);
  expect(activity.files.created).toBe(1);
});

test("a file whose contents were unknown for a while leaves no lines behind when it goes", () => {
  const run = sampleRun({ turns: [{ files: { "a.js": "1\n2\n" } }, {}, { files: { "a.js": null } }] });
  const unknown = { type: "unknown", reason: "edited by a script" };
  run.snapshots[2].tree = editTree(memoryBlobs(run.blobs), run.snapshots[1].tree, [["a.js", unknown]]);
  const { growth, uncountedEdits } = activityOf(readTrajectory(run));
  expect(growth.map(({ net }) => net)).toEqual([2, 2, 0]);
  expect(uncountedEdits).toBe(1);
});

test("a large edit counts its own lines, and a move only what changed on the way", () => {
  const text = Array.from({ length: 5000 }, (_, at) => `${at}${at % 4 ? "" : "!"}\n`).join("");
  const moves = [{ kind: "rename", path: "a.txt", to: "b.txt" }];
  const turns = [
    { files: { "a.txt": text } },
    { events: moves, files: { "a.txt": null, "b.txt": `${text}end` } },
  ];
  expect(activityOf(sampleReader({ files: { "a.txt": text.replaceAll("!", "") }, turns }))).toMatchObject({
    growth: [
      { added: 1250, removed: 1250 },
      { added: 1, removed: 0 },
    ],
    largestEdit: { turn: 1, added: 1250 },
  });
});

test("build output is no growth", () => {
  const files = { "a.c": "1\n", "target/debug/a.d": "1\n2\n", "CMakeFiles/id.c": "1\n2\n3\n" };
  expect(activityOf(sampleReader({ turns: [{ files }] }))).toMatchObject({
    growth: [{ net: 1 }],
    largestEdit: { path: "a.c" },
    files: { created: 1 },
  });
});

test("a package manager's lock file is no growth, but code about locks is", () => {
  const locks = "package-lock.json web/pnpm-lock.yaml Cargo.lock uv.lock go.sum gradle.lockfile pylock.toml";
  const code = "lock.py file-lock.ts .github/workflows/issue-lock.yml";
  const files = Object.fromEntries(`${locks} ${code}`.split(" ").map((path) => [path, `${path}\n`]));
  expect(activityOf(sampleReader({ turns: [{ files }] }))).toMatchObject({
    growth: [{ added: 3 }],
    files: { created: 3 },
  });
});

test("a run that changed nothing has no largest edit", () => {
  expect(activityOf(sampleReader())).toMatchObject({ growth: [], largestEdit: null });
});

const exec = (line, more = {}) => ({ kind: "exec", argv: line.split(" "), ...more });
const child = (line, pid, ppid = 101) => exec(line, { pid, ppid });

test("what a build writes is no growth, whatever its name, and nor is its removal", () => {
  const write = (path, pid) => ({ kind: "write", path, pid });
  const files = { "a.py": "1\n", executable: "1\n", "a.i": "1\n2\n", "b.c": "1\n" };
  const events = [
    ...[child("bash -c …", 2), write("a.py", 2)],
    ...[write("a.i", 3), child("cc -E a.c", 3, 2)],
    ...[child("python3 edit.py", 4, 2), write("b.c", 4)],
    ...[child("sh compile.sh", 2), child("cp a.py executable", 5, 2), write("executable", 5)],
  ];
  const turns = [{ command: "…", events, files }, { files: { executable: null } }];
  const run = sampleRun({ turns });
  // Without the writes that the sample adds for `files`.
  run.events = run.events.filter(({ kind, pid }) => kind !== "write" || [2, 3, 4, 5].includes(pid));
  expect(activityOf(readTrajectory(run))).toMatchObject({
    growth: [{ turn: 1, added: 2, net: 2 }],
    files: { created: 2 },
  });
});

test.each([
  ["read", { events: [exec("bash -c …"), child("cat a.js", 2), child("head -1", 3)] }],
  ["read", { call: { name: "Read", input: { file_path: "a.js" } } }],
  ["write", { call: { name: "Edit", input: { file_path: "a.js" } }, files: { "a.js": "" } }],
  ["write", { events: [exec("sed -i s/a/b/ a.js")], files: { "a.js": "" } }],
  ["write", { events: [child("cat", 2), { kind: "write", path: "a.c", pid: 2 }, child("cc a.c", 3)] }],
  ["write", { events: [{ kind: "write", path: "Makefile" }, exec("make")] }],
  ["write", { events: [exec("python3 -"), child("make", 2, 1)], files: { "a.c": "" } }],
  ["execute", { events: [exec("cmake .")], files: { Makefile: "", "CMakeFiles/id.c": "" } }],
  ["execute", { events: [exec("make"), child("bison", 2), { kind: "write", path: "y.c", pid: 2 }] }],
  ["execute", { events: [{ kind: "write", path: "build.log" }, exec("make")] }],
  ["probe", { events: [exec("node --version")] }],
  ["probe", { events: [exec("./tool in.txt", { path: "tool" })] }],
  [
    "execute",
    {
      events: [{ kind: "write", path: "tool" }, exec("./tool in.txt", { path: "tool" })],
      files: { tool: "\0rebuilt" },
    },
  ],
  ["execute", { events: [exec("timeout 5 make"), child("make", 2), child("git describe", 3, 2)] }],
  ["execute", { events: [exec("bash build.sh")] }],
  ["git", { events: [exec("git commit"), child("node hook.js", 2)], files: { "a.js": "" } }],
  ["other", { call: { name: "TodoWrite", input: {} } }],
])("classes a command as %s", (name, turn) => {
  const reader = sampleReader({ files: { tool: "\0given" }, turns: [{ command: "…", ...turn }] });
  const { total, byTurn } = activityOf(reader).commands;
  expect(Object.entries(total).filter(([, count]) => count > 0)).toEqual([[name, 1]]);
  expect(byTurn).toEqual([{ turn: 1, ...total }]);
});

test("a wrapped script's first command is classed as its own", () => {
  const turns = [{ events: [exec("sh work.sh"), child("cat a", 2)] }, { events: [child("make", 3)] }];
  expect(activityOf(sampleReader({ turns })).commands.byTurn).toMatchObject([{ read: 1 }, { execute: 1 }]);
  expect(activityOf(sampleReader({ turns: [{ events: [exec("./tests")] }] })).commands.total.execute).toBe(1);
});

test("the hash tells the given program from a build of the same name, wherever it is moved", () => {
  const run = (path, ...args) => exec([`./${path}`, ...args].join(" "), { path });
  const turns = [
    { files: { kept: "\0given", tool: "\0rebuilt" } },
    { events: [run("kept", "in.txt")] },
    { events: [run("tool", "--help")] },
  ];
  const reader = sampleReader({
    files: { tool: "\0given" },
    turns: turns.map((turn) => ({ command: "…", ...turn })),
  });
  expect(activityOf(reader).commands.byTurn).toMatchObject([{ write: 1 }, { probe: 1 }, { execute: 1 }]);
});
