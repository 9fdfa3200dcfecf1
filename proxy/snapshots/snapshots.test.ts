import { execFileSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { tempFolder, writeFiles } from "../../testing/folders.js";
import { bash, recordingRig } from "../../testing/recording.js";
import { tempStore } from "../../testing/runs.js";
import { folderContents, restoredContents } from "../../testing/trees.js";
import { blobText, changesBetween, textAt } from "../../trajectory/files.js";
import { authoredChanges } from "../../trajectory/turn-changes.js";
import { createSnapshotter } from "./snapshotter.js";

const DONE = { text: "Done." };

test("every turn restores byte for byte, whatever was done to the workspace", async () => {
  const { agent, workspace } = recordingRig({
    "bin.dat": Buffer.from([0, 255, 13, 10]),
    "d/e/f.txt": "f\r\n",
    same: "1",
  });
  const states = [];
  const commands = [
    "mkdir -p empty/inner; ln -s d/e link; ln -s /nowhere dangling; chmod 755 bin.dat; printf 2 > same",
    "mv d moved; printf x > \"$(printf 'new\\nline')\"; printf y > \"$(printf 'latin\\351')\"; chmod 700 empty",
    "rm -r moved; echo file > moved; rm link; mkdir link; ln same twin",
    "echo through the other name >> twin; truncate -s 1 bin.dat",
  ];
  const replies = [...commands.map((command, index) => bash({ [`c${index}`]: command })), DONE];
  const reader = await agent(
    replies.map((reply) => () => {
      states.push(folderContents(workspace));
      return reply;
    }),
  );
  for (const [turn, state] of states.entries()) expect(restoredContents(reader, turn)).toEqual(state);
  expect([...reader.events({ actor: "external" })]).toEqual([]);
});

test("the user's edits are in the snapshots and never the agent's, even to a file that the agent wrote before", async () => {
  const { agent, at } = recordingRig({ "deep/er/mine.txt": "1", "gone.txt": "x" });
  const signals = tempFolder();
  /** A call that waits while the user makes an edit. */
  const during = (id, edit) => () => {
    const started = vi.waitUntil(() => existsSync(`${signals}/${id}`), { timeout: 60_000 });
    void started.then(edit).then(() => rmSync(`${signals}/${id}`));
    return bash({ [id]: `mkfifo ${signals}/${id}; while test -e ${signals}/${id}; do sleep 0.01; done` });
  };
  const reader = await agent([
    bash({ first: "echo agent > shared.txt" }),
    during("second", () => writeFileSync(at("deep/er/mine.txt"), "2")),
    during("third", () => {
      writeFileSync(at("shared.txt"), "user");
      rmSync(at("gone.txt"));
    }),
    DONE,
  ]);
  const changes = (turn) => authoredChanges(reader, turn).map(({ path, actors }) => `${path} ${actors}`);
  expect([1, 2, 3].map(changes)).toEqual([
    ["shared.txt agent"],
    ["deep/er/mine.txt external"],
    ["gone.txt external", "shared.txt external"],
  ]);
  expect(textAt(reader, 3, "shared.txt")).toBe("user");
});

test("a descriptor held open across turns keeps its file in each snapshot", async () => {
  const { agent } = recordingRig();
  const writer =
    "(exec 3> log; echo 1 >&3; until test -e go; do sleep 0.01; done; echo 2 >&3; touch written) >/dev/null 2>&1 &";
  const reader = await agent([
    bash({ opens: `${writer} until test -s log; do sleep 0.01; done` }),
    bash({ idles: "true" }),
    bash({ nudges: "touch go; until test -e written; do sleep 0.01; done" }),
    DONE,
  ]);
  expect([1, 2, 3].map((turn) => textAt(reader, turn, "log"))).toEqual(["1\n", "1\n", "1\n2\n"]);
  expect([...reader.events({ actor: "external" })]).toEqual([]);
});

test("keeps what lived only inside one command, and scripts outside the workspace", async () => {
  const outside = tempFolder();
  const { agent, at } = recordingRig({ "test.py": "assert x\n" });
  const command = `echo 'echo hi' > s.sh; sh s.sh; rm s.sh; echo pass > test.py; echo 'assert x' > test.py; echo away > ${outside}/o.sh`;
  const reader = await agent([bash({ sly: command }), DONE]);
  expect(changesBetween(reader)).toEqual([]);
  expect(
    reader
      .versions()
      .map(({ path, hash, event }) => [path, blobText(reader, hash), reader.event(event).toolCall]),
  ).toEqual([
    [at("s.sh"), "echo hi\n", "sly"],
    [at("test.py"), "pass\n", "sly"],
    [`${outside}/o.sh`, "away\n", "sly"],
  ]);
});

test("lists what it leaves out, and the agent cannot add to that", async () => {
  const { shell, workspace } = recordingRig({
    ".gitignore": "build/\nlib/\n*.log\n",
    "build/out.o": "",
    "lib/forced.js": "tracked",
    "app.log": "kept",
    "node_modules/x/index.js": "",
    "env/pyvenv.cfg": "",
    "tests/t.py": "",
  });
  execFileSync("sh", ["-c", "git init -q; git add -f lib; mkfifo pipe; truncate -s 5G huge.bin"], {
    cwd: workspace,
  });
  const reader = await shell(
    "echo hidden/ >> .gitignore; mkdir hidden; echo 1 > hidden/a; touch tests/CACHEDIR.TAG; echo 2 > tests/t.py",
  );
  expect(Object.fromEntries(reader.run.excluded.map(({ path, reason }) => [path, reason]))).toEqual({
    ".git": "git's own data",
    build: "ignored by .gitignore",
    env: "a Python virtual environment",
    node_modules: "installed dependencies",
    pipe: "a FIFO, socket or device",
    "huge.bin": expect.stringContaining("over the limit of 100 MiB"),
  });
  expect(
    ["lib/forced.js", "app.log", "hidden/a", "tests/t.py"].map((path) => textAt(reader, 9, path)),
  ).toEqual(["tracked", "kept", "1\n", "2\n"]);
});

test("a write through a hard link that was there before is recorded on both names", async () => {
  const { shell, at } = recordingRig({ "config.yaml": "a" });
  linkSync(at("config.yaml"), at("alias"));
  const reader = await shell("echo b > alias");
  expect(new Set([...reader.events({ kinds: ["write"], actor: "agent" })].map(({ path }) => path))).toEqual(
    new Set([at("alias"), at("config.yaml")]),
  );
});

test("after any outside changes, the watcher's snapshot equals a full scan", async () => {
  const store = tempStore();
  const path = fc
    .array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 })
    .map((names) => names.join("/"));
  const change = fc.record({
    path,
    make: fc.constantFrom("file", "folder", "nothing"),
    text: fc.string({ maxLength: 2 }),
  });
  const property = fc.asyncProperty(
    fc.array(fc.array(change, { maxLength: 4 }), { maxLength: 5 }),
    async (rounds) => {
      const workspace = tempFolder();
      const [watching, scanning] = [true, false].map((traced) =>
        createSnapshotter(store, { workspace, ownFolders: [], traced }),
      );
      await watching.take([]);
      for (const changes of rounds) {
        for (const { path, make, text } of changes) {
          try {
            rmSync(`${workspace}/${path}`, { recursive: true, force: true });
            if (make === "folder") mkdirSync(`${workspace}/${path}`, { recursive: true });
            if (make === "file") writeFiles(workspace, { [path]: text });
          } catch {
            // A file stands where a folder would have to.
          }
        }
        expect(await watching.take([])).toBe(await scanning.take([]));
      }
      watching.close();
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
