import { chmodSync, mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { tempFolder, writeFiles } from "../../testing/folders.js";
import { tempStore } from "../../testing/runs.js";
import { sha256 } from "../../trajectory/ids.js";
import { walkTree } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { createSnapshotter } from "./snapshotter.js";

afterEach(() => vi.useRealTimers());

/** One run's snapshots, with `meanwhile` between them. Returns the last tree, and the contents that it stored. */
async function record(store, workspace, meanwhile = () => {}) {
  // A file that changed a moment ago would get no stamp.
  vi.setSystemTime(Date.now() + 60_000);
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
  meanwhile();
  const tree = await snapshotter.take([], { last: true });
  snapshotter.close();
  return { tree, stored, paths: Array.from(walkTree(store.blobs, tree), ([path]) => path) };
}

const damage = (store, text) =>
  store.db.$client.prepare("update blobs set data = ? where hash = ?").run(Buffer.from("?"), sha256(text));

test("a later run stores only what changed, and forgets the files that went", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ "a/kept": "1", "a/gone": "2", "b/edited": "3" })];
  symlinkSync("kept", `${workspace}/a/link`);
  await record(store, workspace);
  expect((await record(store, workspace)).stored).toEqual([]);

  writeFileSync(`${workspace}/b/edited`, "33");
  expect((await record(store, workspace)).stored).toEqual(["33", "listing", "listing"]);
  await record(store, workspace, () => rmSync(`${workspace}/a/gone`));
  for (const text of ["2", "3"]) damage(store, text);
  expect((await record(store, workspace)).stored).toEqual([]);
});

test("contents that are damaged in the store, between runs or during one, are stored again", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ kept: "kept", edited: "1" })];
  await record(store, workspace);
  damage(store, "kept");
  await record(store, workspace, () => {
    expect(store.blobs.blob(sha256("kept")).toString()).toBe("kept");
    damage(store, "kept");
    writeFileSync(`${workspace}/edited`, "22");
  });
  await record(store, workspace);
  expect(store.blobs.blob(sha256("kept")).toString()).toBe("kept");
});

test("a folder that an earlier run held is left out once it is ignored", async () => {
  const [store, workspace] = [tempStore(), tempFolder({ "out/a": "1", "env/b": "2" })];
  await record(store, workspace);
  writeFiles(workspace, { ".gitignore": "out/\n", "env/pyvenv.cfg": "" });
  expect((await record(store, workspace)).paths).toEqual([".gitignore"]);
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
