import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROCTOR, proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { recordingRig } from "../testing/recording.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { sha256 } from "../trajectory/ids.js";
import { packagePath } from "../util/package.js";
import { quoteCommand } from "../util/text.js";
import { listBlobFiles } from "./blobs/files.js";
import { restoreSnapshot } from "./restore.js";
import { verifyRun } from "./verify.js";

const LARGE = randomBytes(2 << 20);
const hasNamespaces = spawnSync("unshare", ["-Urpf", "--mount-proc", "true"]).status === 0;

/** Runs a script with `proctor` in namespaces of its own, as in a container. */
function inContainer(script, { store, cwd }) {
  const prelude = `proctor() { ${quoteCommand(PROCTOR)} "$@"; }`;
  return spawnSync("unshare", ["-Urpf", "--mount-proc", "sh", "-c", `${prelude}\n${script}`], {
    cwd,
    env: { PATH: process.env.PATH, PROCTOR_STORE: store },
    encoding: "utf8",
    timeout: 100_000,
  });
}

test.each([
  ["cut off", (file) => truncateSync(file, 1000)],
  ["overwritten", (file) => writeFileSync(file, Buffer.alloc(LARGE.length))],
  ["deleted", rmSync],
])(
  "a part of a large blob that was %s is mended by the next run of the unchanged file",
  async (_, damage) => {
    const { shell, store } = recordingRig({ large: LARGE });
    await shell("sleep 0.1");
    const first = await shell("true");
    const { file } = listBlobFiles(store.folder)[1];
    chmodSync(file, 0o600);
    damage(file);
    await shell("true");
    expect(verifyRun(store, first.run.id).ok).toBe(true);
  },
);

test.each([
  ["plain", "update blobs set data = cast('onE' as blob) where data = cast('one' as blob)"],
  ["compressed", "update blobs set compressed = zeroblob(length(compressed)) where compressed is not null"],
  ["a folder's listing", "delete from blobs where cast(data as text) like '[[%'"],
  ["a part", "delete from blobs where length(data) > 4000"],
  ["a list of parts", "update blobs set parts = substr(parts, 33) where parts is not null"],
])("damage in the database (%s) that nothing has read does not reach a new run", async (_, damage) => {
  const files = { plain: "one", compressed: "two ".repeat(2000), split: LARGE.subarray(0, 200_000) };
  const { shell, store } = recordingRig(files);
  await shell("sleep 0.1");
  await shell("true");
  expect(store.db.$client.prepare(damage).run().changes).toBeGreaterThan(0);
  const { run } = await shell("rm plain compressed split");
  expect(verifyRun(store, run.id).ok).toBe(true);
});

test("restore writes the intact files, fails on a damaged one, and the next run mends it", async () => {
  const { shell, store } = recordingRig({ a: "one", b: "two" });
  await shell("sleep 0.1");
  const first = await shell("true");
  store.db.$client.exec(`update blobs set data = x'00' where hash = '${sha256("one")}'`);
  const to = tempFolder();
  expect(() => restoreSnapshot(first, 0, to)).toThrow(/contents of a are damaged/);
  expect(readdirSync(to)).toEqual(["b"]);
  await shell("true");
  expect(verifyRun(store, first.run.id).ok).toBe(true);
});

test.each([
  ["its header", 0],
  ["its tables", 4096],
])("a database with damage in %s is named, with a way out", async (_, from) => {
  const store = tempStore(sampleRun());
  store.db.$client.pragma("wal_checkpoint(truncate)");
  const copy = tempFolder({ "proctor.db": readFileSync(join(store.folder, "proctor.db")).fill(7, from) });
  for (const args of [["runs"], ["run", "--", "true"]]) {
    const { code, stderr } = await proctor(args, { store: copy, cwd: tempFolder() });
    expect(stderr).toContain(`${copy}/proctor.db is damaged`);
    expect([code, stderr]).toEqual([2, expect.stringContaining("To start a new store")]);
  }
});

test.skipIf(!hasNamespaces)(
  "from another container, a run is recording only while its recorder lives",
  async () => {
    const { shell, store, workspace, at } = recordingRig();
    const where = { store: store.folder, cwd: workspace };
    const live = shell("while [ ! -e done ]; do sleep 0.1; done");
    await expect.poll(() => store.runs().length, { timeout: 60_000 }).toBe(1);
    expect(inContainer("proctor rm last", where).stderr).toContain("still being recorded");
    writeFileSync(at("done"), "");
    await live;

    // The end of a namespace's first process kills all the others.
    inContainer(`proctor run -- sh -c 'touch up; sleep 90' & while [ ! -e up ]; do sleep 0.1; done`, where);
    expect(store.summary("last").status).toBe("interrupted");
    expect((await proctor(["rm", "last"], where)).stdout).toContain("Freed");
    expect(readdirSync(join(store.folder, "recorders"))).toEqual([]);
  },
);

test.skipIf(!hasNamespaces).each([
  ["was only listed since", "proctor runs"],
  ["was not opened since, and has a search index", 'head -c 500000 /dev/zero > "$PROCTOR_STORE/search.db"'],
])("rm frees a full disk under a store of an earlier release that %s", (_, before) => {
  const { status, stderr } = inContainer(
    `set -e; mount -t tmpfs -o size=16m disk "$PROCTOR_STORE"
    tar -xzf ${quoteCommand([packagePath("store/fixtures/store-2.tar.gz")])} --no-same-owner -C "$PROCTOR_STORE"
    ${before}
    cat /dev/zero > "$PROCTOR_STORE/filler" || true
    proctor rm last
    head -c 1000000 /dev/zero > "$PROCTOR_STORE/room"`,
    { store: tempFolder(), cwd: tempFolder() },
  );
  expect(status, stderr).toBe(0);
});

test.skipIf(!hasNamespaces)("rm says how much room it needs where there is nothing to give up", () => {
  const { status, stderr } = inContainer(
    `set -e; mount -t tmpfs -o size=16m disk "$PROCTOR_STORE"
    tar -xzf ${quoteCommand([packagePath("store/fixtures/store-2.tar.gz")])} --no-same-owner -C "$PROCTOR_STORE"
    cat /dev/zero > "$PROCTOR_STORE/filler" || true
    proctor rm last || truncate -s -1000000 "$PROCTOR_STORE/filler"
    proctor rm last`,
    { store: tempFolder(), cwd: tempFolder() },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining("Free 1 MB")]);
});

test.skipIf(!hasNamespaces)("rm frees a full disk, also of contents inside the database", () => {
  const small = (name) => Array.from({ length: 60 }, (_, at) => [`${name}/${at}`, randomBytes(50_000)]);
  const cwd = tempFolder(Object.fromEntries([...small("one"), ...small("two")]));
  const { status, stdout, stderr } = inContainer(
    `set -e; mount -t tmpfs -o size=16m disk "$PROCTOR_STORE"
    (cd one; proctor run --no-audit -- sh -c 'for i in $(seq 5000); do : <0; done')
    (cd two; proctor run --no-audit -- true)
    first=$(proctor verify --all | head -c 8)
    cat /dev/zero > "$PROCTOR_STORE/filler" || true
    proctor rm "$first"
    head -c 3000000 /dev/zero > "$PROCTOR_STORE/room"
    proctor verify --all`,
    { store: tempFolder(), cwd },
  );
  expect(status, stderr).toBe(0);
  expect(stdout.match(/intact/g)).toHaveLength(1);
});
