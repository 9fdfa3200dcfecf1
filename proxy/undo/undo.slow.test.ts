import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { collectGarbage, removeRuns } from "../../store/remove.js";
import { recordCommands } from "../../testing/effects.js";
import { tempFolder } from "../../testing/folders.js";
import { bash, recordingRig } from "../../testing/recording.js";
import { sampleReader } from "../../testing/runs.js";
import { folderContents } from "../../testing/trees.js";
import { isExplained } from "./explained.js";
import { historyOf } from "./history.js";
import { prepareUndo } from "./undo.js";

const sh = (cwd, line) => execFileSync("sh", ["-c", line], { cwd, stdio: "ignore" });

function undo(store, run, scope = {}) {
  const { conflicts, apply } = prepareUndo(store, run, { turn: 0, paths: [], ...scope });
  let id: string | undefined;
  const failures = apply((saved) => {
    id = saved;
  });
  return { id, left: [...conflicts, ...failures].map(({ path }) => path) };
}

/** Records an agent that runs each string in a turn of its own. `{ user }` is run from outside, in between. */
async function session(files, steps) {
  const rig = recordingRig(files);
  const replies = steps.map((step, at) => () => {
    if (step.user) sh(rig.workspace, step.user);
    return bash({ [`call_${at}`]: step.user ? "true" : step });
  });
  // The user's edits are made once the snapshot before them is cut, which a command waits for.
  const script = replies.map((reply, at) => async () => {
    if (steps[at].user && at > 0)
      await expect.poll(() => rig.store.reader("last").snapshots().at(-1).turn, { timeout: 20_000 }).toBe(at);
    return reply();
  });
  const { run } = await rig.agent([...script, { text: "Done." }]);
  return { ...rig, run: run.id, read: (path) => readFileSync(rig.at(path), "latin1") };
}

const lines = (name) => Array.from({ length: 12 }, (_, at) => `${name} line ${at + 1}\n`).join("");
const FILES = Object.fromEntries(
  ["shared/a", "shared/b", "agent/x", "agent/d/y", "user/x", "user/d/y"].map((name) => [name, lines(name)]),
);

/** A command of one side. It has a folder of its own, and in the shared files every fourth line. */
function commandOf(side: string, ownLines: number[]) {
  const path = fc.constantFrom("x", "d", "d/y", "d/z", "n", "n/m").map((name) => `${side}/${name}`);
  const word = fc.stringMatching(/^[a-z]{4}$/);
  const line = fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom(...ownLines), word);
  return fc.oneof(
    line.map(([file, at, text]) => `sed -i 's/ line ${at}\\b.*/ line ${at} ${text}/' shared/${file}`),
    line.map(([file, at, text]) => `sed -i '/ line ${at}\\b/a ${side} ${text}' shared/${file}`),
    fc.tuple(path, word).map(([name, text]) => `printf '${text}\\0\\377' >> ${name}`),
    fc.tuple(path, word).map(([name, text]) => `rm -rf ${name}; mkdir -p ${name} && echo > ${name}/${text}`),
    fc.tuple(path, word).map(([name, text]) => `rm -rf ${name}; echo ${text} > ${name}`),
    fc.tuple(path, path).map(([from, to]) => `mv ${from} ${to}`),
    path.map((name) => `rm -rf ${name}`),
    path.map((name) => `chmod 700 ${name}`),
    path.map((name) => `rm -rf ${name}; ln -s nowhere/else ${name}`),
  );
}

test("an undo leaves what the user's edits alone would have, and undoing it leaves what was there", async () => {
  const [agent, user] = [commandOf("agent", [1, 5, 9]), commandOf("user", [3, 7, 11])].map((command) =>
    fc.array(command, { minLength: 1, maxLength: 5, size: "max" }).map((all) => `${all.join("; ")}; true`),
  );
  const during = fc.array(fc.oneof(agent, agent, fc.record({ user })), { minLength: 3, maxLength: 7 });
  const property = fc.asyncProperty(during, user, fc.nat(2), async (steps, later, turn) => {
    const { store, run, workspace } = await session(FILES, steps);
    sh(workspace, later);
    const before = folderContents(workspace);
    const expected = tempFolder(FILES);
    for (const step of steps.filter((each, at) => each.user || at < turn)) sh(expected, step.user ?? step);
    sh(expected, later);

    const { id, left } = undo(store, run, { turn });
    expect([left, folderContents(workspace)]).toEqual([[], folderContents(expected)]);
    expect(undo(store, run, { turn })).toEqual({ id: undefined, left: [] });
    if (id) expect(undo(store, id).left).toEqual([]);
    expect(folderContents(workspace)).toEqual(before);
  });
  await fc.assert(property, {
    seed: 18,
    numRuns: 8,
    endOnFailure: true,
  });
}, 120_000);

test("what cannot be merged is named and left whole, and the rest is put back", async () => {
  const files = {
    same: "1\n",
    gone: "1\n",
    back: "1\n",
    "d/f": "1\n",
    crlf: "a\r\nb\r\nc\xe9",
    during: "1\n",
  };
  const { store, run, workspace, read, at } = await session(files, [
    "for f in same gone during; do echo 2 > $f; done; rm back d/f; mkdir new; echo 2 | tee made new/f; sed -i s/a/A/ crlf",
    { user: "echo 3 > during" },
  ]);
  const outside = tempFolder();
  sh(
    workspace,
    `for f in same back made new/mine; do echo 3 > $f; done; rm gone; rmdir d; ln -s ${outside} d`,
  );
  sh(workspace, "sed -i s/c/C/ crlf; chmod +x crlf");

  expect(undo(store, run).left).toEqual(["back", "d/f", "during", "gone", "made", "same"]);
  expect(["same", "back", "made", "new/mine", "during"].map(read).join("")).toBe("3\n".repeat(5));
  expect([existsSync(at("gone")), existsSync(at("new/f")), folderContents(outside)]).toEqual([
    false,
    false,
    {},
  ]);
  expect(folderContents(workspace).crlf).toBe("755 a\r\nb\r\nC\xc3\xa9");
});

test("undoes go back turn by turn and path by path", async () => {
  const { store, run, read, at } = await session({ a: "0\n", "d/e/f": "0\n", "d/g": "0\n" }, [
    "echo 1 > a; rm -r d",
    "echo 2 > a",
    "echo 3 > a",
  ]);
  for (const turn of [2, 1, 0]) {
    expect(undo(store, run, { turn, paths: ["a"] }).left).toEqual([]);
    expect(read("a")).toBe(`${turn}\n`);
  }
  undo(store, run, { paths: ["d/e/f"] });
  expect([read("d/e/f"), existsSync(at("d/g"))]).toEqual(["0\n", false]);
});

test("a file that is saved after the plan was made is not overwritten", async () => {
  const { store, run, read, at } = await session({ a: "0\n" }, ["echo 1 > a"]);
  const failures = prepareUndo(store, run, { turn: 0, paths: [] }).apply(() =>
    writeFileSync(at("a"), "mine"),
  );
  expect([failures, read("a")]).toEqual([
    [{ path: "a", reason: "it changed while the undo was running" }],
    "mine",
  ]);
});

test("an undo can be taken back after its run is removed, and is never `last`", async () => {
  const { store, run, read } = await session({ a: "0\n" }, ["echo 1 > a"]);
  const { id } = undo(store, run);
  expect([store.summary("last").id, store.runs().length]).toEqual([run, 1]);
  removeRuns(store, [run]);
  collectGarbage(store);
  undo(store, id);
  expect(read("a")).toBe("1\n");
});

test.each([
  ["stays there", []],
  ["is removed", ["git worktree remove --force ../tree"]],
  ["is merged", ["git -C ../tree commit -qam Two", "git merge -q side"]],
])("work in a worktree that %s", async (name, more) => {
  const commands = [
    "git worktree add -qb side ../tree",
    "echo two > ../tree/a.txt; echo new > b.txt",
    ...more,
  ];
  const { reader, store, sh } = await recordCommands(commands);
  // The user happens to make the same edit as the agent made in its worktree.
  if (name !== "is merged") sh("echo two > a.txt");
  const git = folderContents(`${reader.run.workspace}/.git`);
  expect(undo(store, "last").left).toEqual([]);
  expect(sh("ls; cat a.txt")).toBe(name === "is merged" ? "a.txt\none\n" : "a.txt\ntwo\n");
  expect(folderContents(`${reader.run.workspace}/.git`)).toEqual(git);
});

test("an edit that the user made during the run comes back after the agent has wiped it out", async () => {
  const { store, run, read } = await session({ a: "1\n2\n3\n" }, [
    "sed -i s/1/agent/ a",
    { user: "sed -i s/3/user/ a" },
    "seq 3 > a",
  ]);
  expect([undo(store, run).left, read("a")]).toEqual([[], "1\n2\nuser\n"]);
});

test("what the agent moved out of an ignored folder is not removed, unless it made it there", async () => {
  const { store, run, read, at } = await session({ ".gitignore": "data/\n", "data/rows": "mine" }, [
    "echo > data/tmp; mv data/tmp made; mv data old",
    "mv old older",
  ]);
  expect([undo(store, run).left, read("older/rows"), existsSync(at("made"))]).toEqual([
    ["older"],
    "mine",
    false,
  ]);
});

test("nor is what came along with a folder, or took the place of a file", async () => {
  const files = {
    ".gitignore": "/app/data/\n",
    "app/main": "0",
    "app/data/rows": "mine",
    "app/data/conf": "only",
  };
  const { store, run, read } = await session({ ...files, conf: "old" }, [
    "mv app web",
    "mv web/data/conf conf",
  ]);
  expect(undo(store, run).left).toEqual(["conf", "web/data"]);
  expect(["app/main", "web/data/rows", "conf"].map(read)).toEqual(["0", "mine", "only"]);
});

test("nor what was moved in from another file system, by a copy", async () => {
  const outside = mkdtempSync("/dev/shm/proctor-");
  onTestFinished(() => rmSync(outside, { recursive: true }));
  writeFileSync(`${outside}/notes`, "mine");
  const { store, run, read } = await session({}, [`cp ${outside}/notes copy`, `mv ${outside}/notes kept`]);
  expect([undo(store, run).left, read("kept")]).toEqual([["kept"], "mine"]);
});

test.each(["pyvenv.cfg", "CACHEDIR.TAG"])(
  "a folder that %s left out is never taken for new",
  async (marker) => {
    const { store, run, read } = await session({ [`out/${marker}`]: "", "out/rows": "1\n" }, [
      `echo 2 >> out/rows; rm out/${marker}; echo > new`,
    ]);
    expect([...historyOf(store.reader(run)).keys()]).toEqual(["new"]);
    expect([undo(store, run).left, read("out/rows")]).toEqual([[], "1\n2\n"]);
  },
);

test("a file that the user changes in the same turn as the agent is left whole, however near in time", async () => {
  const rig = recordingRig({ before: "1\n", after: "1\n", between: "1\n", closed: "1\n", slow: "1\n" });
  const signals = tempFolder();
  const user = (async () => {
    await expect.poll(() => existsSync(`${signals}/begun`), { timeout: 30_000, interval: 10 }).toBe(true);
    await setTimeout(100);
    sh(rig.workspace, "echo user | tee -a before after between closed new");
    await setTimeout(100);
    sh(signals, "touch done");
  })();
  // The shell itself writes `closed`, and lives on. It holds `slow` open throughout.
  const first = `sed -i s/1/agent/ after between; echo agent >> closed; touch ${signals}/begun`;
  const command = `{ ${first}; until [ -e ${signals}/done ]; do sleep 0.01; done; echo late; } >> slow`;
  const { run } = await rig.agent([
    bash({ a: `${command}; echo agent | tee -a before between new` }),
    { text: "Done." },
  ]);
  await user;
  expect(undo(rig.store, run.id).left).toEqual(["after", "before", "between", "closed", "new"]);
  expect(folderContents(rig.workspace)).toMatchObject({
    after: expect.stringMatching(/agent\nuser/),
    before: expect.stringMatching(/user\nagent/),
    slow: expect.stringMatching(/ 1\n$/),
  });
}, 60_000);

test("so is one that portable capture saw change outside the agent's call as well", () => {
  const events = [{ kind: "write", path: "a", actor: "unknown", toolCall: null }];
  const reader = sampleReader({ turns: [{ command: "tee a b", events, files: { a: "1", b: "1" } }] });
  expect([...historyOf(reader).values()]).toMatchObject([[{ by: "both" }], [{ by: "agent" }]]);
});

test.each(["auto", "portable"])(
  "with %s capture, lines that no call explains stay until their file is named",
  async (capture) => {
    const rig = recordingRig({ slow: "1\n", plain: "1\n", old: "moved\n" });
    const signals = tempFolder();
    const user = (async () => {
      await expect.poll(() => existsSync(`${signals}/begun`), { timeout: 30_000, interval: 10 }).toBe(true);
      await setTimeout(capture === "auto" ? 1100 : 0);
      sh(rig.workspace, `echo mine >> slow; touch ${signals}/done`);
    })();
    const wait = `touch ${signals}/begun; until [ -e ${signals}/done ]; do sleep 0.01; done`;
    const command = `sed -i s/1/two/ plain; mv old new; { ${wait}; printf 'late\\nlater'; } >> slow`;
    const { run } = await rig.agent([bash({ a: command }), { text: "Done." }], { capture });
    await user;
    const texts = () => ["slow", "plain", "old"].map((name) => readFileSync(rig.at(name), "utf8"));
    expect([undo(rig.store, run.id).left, texts()]).toEqual([
      ["slow"],
      ["1\nmine\nlate\nlater", "1\n", "moved\n"],
    ]);
    const { id } = undo(rig.store, run.id, { paths: ["slow"] });
    expect(texts()[0]).toBe("1\n");
    expect([undo(rig.store, id).left, texts()[0]]).toEqual([[], "1\nmine\nlate\nlater"]);
  },
);

test("a file tool explains only its exact result", () => {
  const input = { file_path: "a", old_string: "x y", new_string: "y x" };
  const node = (text) => ({ type: "file", hash: text });
  const reader = { call: () => ({ name: "Edit", input }), blob: (hash) => Buffer.from(hash) };
  const explains = (text) =>
    isExplained(reader, "a", { before: node("x y\n"), after: node(text), unproven: { calls: ["c"] } });
  expect(["y x\n", "y x\ny\n"].map(explains)).toEqual([true, false]);
});
