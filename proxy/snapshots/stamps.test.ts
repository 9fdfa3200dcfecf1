import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { tempFolder, writeFiles } from "../../testing/folders.js";
import { tempStore } from "../../testing/runs.js";
import { sha256 } from "../../trajectory/ids.js";
import { findNode, walkTree } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { createSnapshotter } from "./snapshotter.js";

afterEach(() => vi.useRealTimers());

/**
 * One run, with a snapshot after each step. A step may return dirty paths. Gives the last tree, and the contents
 * that were read and stored.
 */
async function record(store, workspace, steps = [], now = Date.now() + 60_000) {
  // A file that changed a moment ago gets no stamp.
  vi.setSystemTime(now);
  const stored = [];
  function batch() {
    const blobs = store.blobs.batch();
    function put(bytes, kind) {
      stored.push(kind ?? bytes.toString());
      return blobs.put(bytes, kind);
    }
    return { ...blobs, put };
  }
  const watched = { ...store, blobs: { ...store.blobs, batch } };
  const snapshotter = createSnapshotter(watched, { workspace, ownFolders: [], traced: true });
  await snapshotter.take([]);
  for (const step of steps) await snapshotter.take([step() ?? []].flat());
  const tree = await snapshotter.take([], { last: true });
  snapshotter.close();
  return { tree, stored, paths: Array.from(walkTree(store.blobs, tree), ([path]) => path) };
}

const damage = (store, hash) =>
  store.db.$client.prepare("update blobs set data = ? where hash = ?").run(Buffer.from("?"), hash);

test("a later run stores only what changed, and forgets the files that went", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ "a/kept": "1", "a/gone": "2", "b/edited": "3" })];
  symlinkSync("kept", `${workspace}/a/link`);
  await record(store, workspace);
  expect((await record(store, workspace)).stored).toEqual([]);

  writeFileSync(`${workspace}/b/edited`, "33");
  expect((await record(store, workspace)).stored).toEqual(["33", "listing", "listing"]);
  await record(store, workspace, [() => rmSync(`${workspace}/a/gone`)]);
  for (const text of ["2", "3"]) damage(store, sha256(text));
  expect((await record(store, workspace)).stored).toEqual([]);
});

test("an edit is seen even if it keeps the file's size and puts its time back", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ file: "1" })];
  const file = `${workspace}/file`;
  utimesSync(file, 1000, 1000);
  await record(store, workspace);
  const { ctimeMs } = statSync(file);
  // The kernel's clock must have ticked.
  while (statSync(file).ctimeMs === ctimeMs) {
    writeFileSync(file, "2");
    utimesSync(file, 1000, 1000);
  }
  expect((await record(store, workspace)).stored).toEqual(["2", "listing"]);
});

test("a file is read again if it had just changed when it was read, or is reported as written", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ file: "1" })];
  const file = `${workspace}/file`;
  await record(store, workspace, [], Math.ceil(statSync(file).ctimeMs));
  expect((await record(store, workspace)).stored).toEqual(["1", "listing"]);
  expect((await record(store, workspace, [() => file])).stored).toEqual(["1", "listing"]);
});

test("a file that was seconds old is read once more, as a write through mmap may have left its times", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ old: "1", recent: "2" })];
  utimesSync(`${workspace}/old`, 1000, 1000);
  await record(store, workspace, [], Date.now() + 5000);
  expect((await record(store, workspace)).stored).toEqual(["2", "listing"]);
  expect((await record(store, workspace)).stored).toEqual([]);
});

test("a folder that is moved away and back is not read again, but for what was written in it", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ "d/e/kept": "1", "d/written": "2" })];
  const [here, away] = [`${workspace}/d`, `${tempFolder()}/d`];
  await record(store, workspace);
  const { stored, paths } = await record(store, workspace, [
    () => renameSync(here, away) ?? [here, `${here}/written`],
    () => renameSync(away, here) ?? here,
  ]);
  expect(stored.filter((text) => text !== "listing")).toEqual(["2"]);
  expect(paths).toEqual(["d", "d/e", "d/e/kept", "d/written"]);
});

test("contents that are damaged in the store, between runs or during one, are stored again", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ kept: "kept", edited: "1" })];
  await record(store, workspace);
  damage(store, sha256("kept"));
  await record(store, workspace);
  expect(store.blobs.blob(sha256("kept")).toString()).toBe("kept");

  await record(store, workspace, [
    () => void damage(store, sha256("kept")),
    () => writeFileSync(`${workspace}/edited`, "22"),
  ]);
  await record(store, workspace);
  expect(store.blobs.blob(sha256("kept")).toString()).toBe("kept");
});

test("a damaged listing is stored again, and most of the workspace is not read for it", async () => {
  const files = Array.from({ length: 250 }, (_, at) => [`d${at % 5}/f${at}`, `text ${at}`]);
  const [store, workspace] = [tempStore(), tempFolder(Object.fromEntries(files))];
  const first = await record(store, workspace);
  damage(store, findNode(store.blobs, first.tree, "d0").hash);
  const { tree, paths, stored } = await record(store, workspace);
  expect([tree, paths]).toEqual([first.tree, first.paths]);
  expect(stored.length).toBeLessThan(110);
  expect((await record(store, workspace)).stored).toEqual([]);
});

test("a listing is stored again even if none of its files is", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ kept: "1", gone: "2" })];
  await record(store, workspace);
  rmSync(`${workspace}/gone`);
  const { tree } = await record(store, workspace);
  damage(store, tree);
  expect(await record(store, workspace)).toEqual({ tree, paths: ["kept"], stored: ["listing"] });
});

test("a saved scan that is itself damaged is not used", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ file: "1" })];
  const { tree } = await record(store, workspace);
  const key = `stamps:tree:${workspace}`;
  store.cache.set(key, store.cache.get(key).replace(tree, sha256("another")));
  expect((await record(store, workspace)).tree).toBe(tree);
});

test("a scan whose contents could not be stored is not saved", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ file: "1" })];
  vi.setSystemTime(Date.now() + 60_000);
  const snapshotter = createSnapshotter(store, { workspace, ownFolders: [], traced: true });
  const sqlite = store.db.$client;
  sqlite.exec("create trigger full before insert on blobs begin select raise(abort, 'no room'); end");
  await expect(snapshotter.take([])).rejects.toThrow("no room");
  sqlite.exec("drop trigger full");
  snapshotter.close();
  expect((await record(store, workspace)).stored).toEqual(["1", "listing"]);
});

test("a folder that an earlier run held is left out once it is ignored", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ "out/a": "1", "env/b": "2" })];
  await record(store, workspace);
  writeFiles(workspace, { ".gitignore": "out/\n", "env/pyvenv.cfg": "" });
  expect((await record(store, workspace)).paths).toEqual([".gitignore"]);
});

test("in a folder that is deleted and made again, what is new may be left out", async () => {
  const workspace = tempFolder({ "app/env/notes": "1" });
  const { paths } = await record(tempStore(), workspace, [
    () => rmSync(`${workspace}/app`, { recursive: true }),
    () => void writeFiles(workspace, { "app/env/pyvenv.cfg": "", "app/env/bin/python": "" }),
  ]);
  expect(paths).toEqual(["app"]);
});

test("after any changes between runs, a snapshot equals that of a new store", async () => {
  const CHANGES = {
    remove: (path) => rmSync(path, { recursive: true }),
    folder: (path) => mkdirSync(path, { recursive: true }),
    write: (path, step) => writeFileSync(path, "x".repeat(step)),
    link: (path, step) => symlinkSync(`/nowhere/${step}`, path),
    chmod: (path, step) => chmodSync(path, step % 2 ? 0o700 : 0o755),
    touch: (path, step) => utimesSync(path, step, step),
  };
  const change = fc.tuple(
    fc.constantFrom(...Object.values(CHANGES)),
    fc.constantFrom("a", "b", "a/a", "a/b"),
  );
  const [store, other] = [tempStore(), tempStore()];
  const property = fc.asyncProperty(
    fc.array(fc.array(change, { maxLength: 3 }), { minLength: 3, maxLength: 6 }),
    async (rounds) => {
      const workspace = tempFolder();
      let step = 0;
      for (const changes of rounds) {
        for (const [make, path] of changes) attempt(() => make(`${workspace}/${path}`, ++step));
        const anew = createSnapshotter(other, { workspace, ownFolders: [], traced: false });
        expect((await record(store, workspace)).tree).toBe(await anew.take([]));
      }
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 60 });
});
