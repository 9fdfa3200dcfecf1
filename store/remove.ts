import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { eq, getTableName, like } from "drizzle-orm";
import { attempt } from "../util/attempt.js";
import { ProctorError } from "../util/error.js";
import { removeAbandonedFolders } from "../util/temporary.js";
import { forgetStamps } from "./blobs/blobs.js";
import { listBlobFiles, sizeOfBlobFiles } from "./blobs/files.js";
import { inSteps, isDiskFull, keepReserve, releaseReserve, shrink } from "./disk-space.js";
import { storeLocation } from "./location.js";
import { removeStaleLocks } from "./recorder-liveness.js";
import { blobsOf } from "./references.js";
import { forgetFingerprints, forgetUnusedWorkspaces } from "./run-secrets.js";
import { findRunRow, runOf } from "./runs.js";
import { assessments, blobs, cache, entryTables, runs } from "./schema.js";
import { SEARCH_FILE } from "./search.js";
import { openWithoutReserve, type Store } from "./store.js";

/**
 * Runs `work` with the store's reserved disk space released. On a full disk, even opening the store needs it.
 */
export function withRoomToDelete(location: string | undefined, work: (store: Store) => void): void {
  const folder = storeLocation(location);
  attempt(() => releaseReserve(folder));
  const store = openMakingRoom(folder);
  try {
    work(store);
  } finally {
    store.close();
    keepReserve(folder);
  }
}

/**
 * Opens the store, deleting the search index and abandoned temporary folders if the disk is too full for
 * that.
 */
function openMakingRoom(folder: string, { isRetry = false } = {}): Store {
  try {
    return openWithoutReserve(folder);
  } catch (cause) {
    if (!(cause instanceof Error && isDiskFull(cause.cause))) throw cause;
    if (isRetry)
      throw new ProctorError(`The disk of ${folder} is full. Free 1 MB on it, and run this again`, { cause });
    removeSearchIndex(folder);
    for (const parent of [undefined, folder]) removeAbandonedFolders(parent);
    return openMakingRoom(folder, { isRetry: true });
  }
}

export function removeSearchIndex(folder: string): void {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(join(folder, SEARCH_FILE + suffix), { force: true });
}

/**
 * Removes runs, all or none, and returns their ids. Their files stay until `collectGarbage`. With `force`,
 * also a run that seems to be recording. With `leaveRows`, their entries stay until then too.
 */
export function removeRuns(
  store: Store,
  references: string[],
  { force = false, leaveRows = false } = {},
): string[] {
  const ids = store.transaction(() => {
    const rows = references.map((reference) => findRunRow(store.db, reference));
    for (const row of rows) {
      if (!force && runOf(store.db, row).status === "recording")
        throw new ProctorError(`Run ${row.id} is still being recorded. If its recorder is gone, add --force`);
      store.db.delete(runs).where(eq(runs.key, row.key)).run();
      forgetFingerprints(store, row.id);
    }
    forgetUnusedWorkspaces(store);
    return [...new Set(rows.map(({ id }) => id))];
  });
  if (!leaveRows) removeOrphanedRows(store);
  return ids;
}

/**
 * Deletes the entries of removed runs. Keys are never reused, so this can safely take many small
 * transactions.
 */
function removeOrphanedRows({ db }: Store): void {
  for (const table of [...Object.values(entryTables), assessments].map(getTableName)) {
    const keys = db.$client
      .prepare(`select distinct run from ${table} where run not in (select key from runs)`)
      .pluck()
      .all();
    const remove = db.$client.prepare(
      `delete from ${table} where rowid in (select rowid from ${table} where run = ? limit ?)`,
    );
    for (const key of keys) inSteps(db, (most) => remove.run(key, most).changes === most);
  }
}

export interface Collected {
  freedBytes: number;
  /**
   * The id of a run that is still recording. Nothing is freed then, since it may need blobs that it has not
   * named yet.
   */
  waitingFor?: string;
}

/** Frees the files that no run needs. With `caches`, also forgets the judges' replies. */
export function collectGarbage(store: Store, { caches = false } = {}): Collected {
  const before = sizeOf(store.folder);
  for (const parent of [undefined, store.folder]) removeAbandonedFolders(parent);
  const waitingFor = removeUnusedBlobs(store);
  removeOrphanedRows(store);
  if (waitingFor) return { freedBytes: 0, waitingFor };
  // The index is rebuilt on demand, and must not outlive the text of a removed run.
  removeSearchIndex(store.folder);
  // Clear only the judges' replies. The cache also lists finished attempts, which must be kept.
  if (caches) store.db.delete(cache).where(like(cache.key, "judge:%")).run();
  shrink(store.db);
  return { freedBytes: Math.max(0, before - sizeOf(store.folder)) };
}

/** Deletes the blobs that no run needs. If a run is recording, it stops and returns that run's id. */
function removeUnusedBlobs(store: Store): string | undefined {
  const { db } = store;
  const remove = db.$client.prepare("delete from blobs where hash = ?");
  let recording: string | undefined;
  let listedAt: unknown;
  let unused: string[] = [];
  inSteps(db, (most) => {
    // Between two steps, another process may have stored a run that needs some of them.
    const version = db.$client.pragma("data_version", { simple: true });
    if (version !== listedAt) {
      const rows = db.select().from(runs).all();
      recording = rows.find((row) => runOf(db, row).status === "recording")?.id;
      if (recording) return false;
      const needed = neededBlobs(store, rows);
      for (const { file, hash } of listBlobFiles(store.folder)) if (!needed.has(hash)) rmSync(file);
      removeStaleLocks(store.folder);
      const stored = db.select({ hash: blobs.hash }).from(blobs).all();
      unused = stored.map(({ hash }) => hash).filter((hash) => !needed.has(hash));
      listedAt = version;
    }
    // File stamps name blobs that may now be gone.
    forgetStamps(db);
    // A step is rolled back if the disk is full, so drop from the list only the blobs that are really gone.
    while (unused.length > 0 && !store.blobs.has(unused.at(-1) as string)) unused.pop();
    for (const hash of unused.slice(-most)) remove.run(hash);
    return unused.length > most;
  });
  return recording;
}

/** The blobs that these runs need, with their parts. Files and folders in `seen` are left out. */
export function neededBlobs(
  store: Store,
  rows: { key: number; id: string }[],
  seen = new Set<string>(),
): Set<string> {
  const needed = new Set<string>();
  for (const { key, id } of rows) {
    try {
      for (const { hash } of blobsOf(store, key, seen)) needed.add(hash);
    } catch (cause) {
      if (!(cause instanceof ProctorError)) throw cause;
      const advice = `Nothing is freed until it is mended, or removed with \`proctor rm ${id}\``;
      throw new ProctorError(`Cannot tell which files run ${id} needs. ${cause.message}. ${advice}`, {
        cause,
      });
    }
  }
  // A set visits what is added to it meanwhile, so parts of parts are found too.
  for (const hash of needed) for (const part of store.blobs.partsOf(hash)) needed.add(part);
  return needed;
}

/** The bytes that the store takes on disk. */
export function sizeOf(folder: string): number {
  const databases = readdirSync(folder).filter((name) => /\.db(-wal)?$/.test(name));
  const sizes = databases.map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, sizeOfBlobFiles(folder));
}
