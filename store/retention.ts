// Chooses the runs that `gc` removes to keep a store within an age or a size.
import { getTableName } from "drizzle-orm";
import { readAssessments } from "./assessments.js";
import { sizeOfBlobFiles } from "./blobs/files.js";
import { RESERVE_BYTES } from "./disk-space.js";
import { type Collected, collectGarbage, neededBlobs, removeRuns, sizeOf } from "./remove.js";
import { runOf } from "./runs.js";
import { assessments, entryTables, runs } from "./schema.js";
import type { Store } from "./store.js";

export interface Retention {
  /** Milliseconds since a run ended. */
  olderThan?: number;
  /** Bytes on disk. */
  maxSize?: number;
  /** Whether runs with a person's decision may go too. */
  includeDecided?: boolean;
  /** Only lists the runs to remove. With `maxSize`, the real removal may take a few more. */
  dryRun?: boolean;
  caches?: boolean;
}

export interface Pruned extends Collected {
  removed: string[];
  /** How many runs stay only because they have a decision. */
  spared: number;
  /** The store's size, if that is still above `maxSize`. */
  tooLarge?: number;
}

/** Removes the runs that are too old, then the oldest until the store is small enough, and frees their files. */
export function pruneStore(store: Store, retention: Retention): Pruned {
  const { olderThan = Number.POSITIVE_INFINITY, maxSize, dryRun } = retention;
  const before = sizeOf(store.folder);
  const isOld = ({ time }: StoredRun) => time !== null && Date.now() - time > olderThan;
  const removed: string[] = [];

  /** `scale` tells how many bytes on disk a byte of contents takes. */
  function removeSome(scale = () => 1): number {
    // In one transaction, so that a decision made meanwhile is seen.
    return store.transaction(() => {
      const all = listRuns(store, retention);
      const young = all.filter((run) => run.isKept || !isOld(run));
      // While a run is recording nothing is freed, so no size can be reached.
      const bySize = maxSize !== undefined && !all.some((run) => run.isRecording);
      const staying = new Set(bySize ? newestThatFit(store, young, maxSize / scale()) : young);
      const ids = all.filter((run) => !staying.has(run)).map(({ id }) => id);
      if (!dryRun && ids.length > 0) removeRuns(store, ids, { leaveRows: true });
      removed.push(...ids);
      return ids.length;
    });
  }

  removeSome();
  let waitingFor = dryRun ? undefined : collectGarbage(store, retention).waitingFor;
  const isTooLarge = () => maxSize !== undefined && !dryRun && !waitingFor && settledSize(store) > maxSize;
  // Indexes and half-empty pages take room too, which only the store's real size tells.
  while (isTooLarge() && removeSome(() => settledSize(store) / contentsSize(store)) > 0)
    waitingFor = collectGarbage(store).waitingFor;
  const decided = listRuns(store, retention).filter((run) => run.isKept && !run.isRecording);
  const tooLarge = isTooLarge() ? settledSize(store) : undefined;
  return {
    removed,
    waitingFor,
    freedBytes: Math.max(0, before - sizeOf(store.folder)),
    spared: (tooLarge ? decided : decided.filter(isOld)).length,
    tooLarge,
  };
}

type StoredRun = ReturnType<typeof listRuns>[number];

/** Newest first. A log without times has no age, and counts as new. */
function listRuns({ db }: Store, { includeDecided }: Retention) {
  const rows = db.select().from(runs).all();
  return rows
    .map((row) => {
      const { status, endedAt, startedAt } = runOf(db, row);
      const isRecording = status === "recording";
      const isDecided = readAssessments(db, row, { type: "decision", latest: 1 }).length > 0;
      const isKept = isRecording || (isDecided && !includeDecided);
      return { key: row.key, id: row.id, time: endedAt ?? startedAt, isRecording, isKept };
    })
    .sort((a, b) => (b.time ?? Number.MAX_VALUE) - (a.time ?? Number.MAX_VALUE) || b.key - a.key);
}

/** The runs that must stay, then the newest while their contents fit. What runs share is counted once. */
function newestThatFit(store: Store, all: StoredRun[], room: number): StoredRun[] {
  const sizesOfRows = SIZES_OF_ROWS.map((query) =>
    store.db.$client.prepare<[number], number>(`${query} where run = ?`).pluck(),
  );
  const [seen, counted] = [new Set<string>(), new Set<string>()];
  const fitting: StoredRun[] = [];
  let bytes = 0;
  for (const run of [...all.filter(({ isKept }) => isKept), ...all.filter(({ isKept }) => !isKept)]) {
    for (const rows of sizesOfRows) bytes += rows.get(run.key) ?? 0;
    for (const hash of neededBlobs(store, [run], seen)) {
      if (!counted.has(hash)) bytes += store.blobs.storedSize(hash);
      counted.add(hash);
    }
    if (bytes > room && !run.isKept) break;
    fitting.push(run);
  }
  return fitting;
}

const SIZES_OF_ROWS = [...Object.values(entryTables), assessments].map((table) => {
  const packed = "packed" in table ? "+ coalesce(length(packed), 0)" : "";
  return `select total(octet_length(body) + length(hash) ${packed}) from ${getTableName(table)}`;
});

/** The bytes of all entries and blobs, also those that another `rm` or `gc` has yet to free. */
function contentsSize(store: Store): number {
  const inBlobs = "select total(length(coalesce(data, compressed, parts))) from blobs";
  return sizeWithBlobFiles(store, [...SIZES_OF_ROWS, inBlobs]);
}

/** The bytes on disk without the write-ahead log, which holds a second copy while anyone else reads. */
function settledSize(store: Store): number {
  const inUse = `select (page_count - freelist_count) * page_size
    from pragma_page_count, pragma_freelist_count, pragma_page_size`;
  return sizeWithBlobFiles(store, [inUse]) + RESERVE_BYTES;
}

function sizeWithBlobFiles({ db, folder }: Store, queries: string[]): number {
  const inDatabase =
    db.$client
      .prepare<[], number>(`select (${queries.join(") + (")})`)
      .pluck()
      .get() ?? 0;
  return inDatabase + sizeOfBlobFiles(folder);
}
