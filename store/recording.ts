// The part of a store that adds to it. Every agent waits for this to load, so it does without the query builder.
import { randomBytes } from "node:crypto";
import { createRedactor, type Redactor } from "../trajectory/redact.js";
import type { Run } from "../trajectory/run.js";
import { openBlobs, type StoredBlobs } from "./blobs/blobs.js";
import { type Connection, inTransaction, openConnection } from "./database.js";
import { keepReserve } from "./disk-space.js";
import { markRecorder, type RecorderMark } from "./recorder-liveness.js";
import { type Appender, appendEntries, insertRun } from "./writer.js";

export interface RecordingStore {
  readonly folder: string;
  /** @internal For the store's own modules. */
  readonly db: Connection;
  readonly blobs: StoredBlobs;
  createRun(run: Run): void;
  append: Appender;
  readonly cache: { get(key: string): string | undefined; set(key: string, value: string): void };
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

/**
 * Creates or migrates the store if needed. Without `reserve`, as for deleting on a full disk, no space is set
 * aside and deleted rows are not overwritten.
 */
export function openForRecording(folder: string, { reserve = true } = {}): RecordingStore {
  const db = openConnection(folder);
  const sqlite = db.$client;
  const blobs = openBlobs(db, folder);
  const getCached = sqlite.prepare<[string], string>("select value from cache where key = ?").pluck();
  const setCached = sqlite.prepare("replace into cache (key, value) values (?, ?)");
  let recorder: RecorderMark | undefined;
  if (reserve) {
    keepReserve(folder);
    // Otherwise a secret that `scrubRun` removes could stay in the file's unused space.
    sqlite.pragma("secure_delete = on");
  }

  return {
    folder,
    db,
    blobs,
    append: (runId, entries) => appendEntries(db, runId, entries),
    createRun: (run) =>
      inTransaction(db, () => {
        const live = run.status === "recording";
        if (live) recorder ??= markRecorder(folder);
        keepReserve(folder);
        insertRun(db, { id: run.id, recorder: live ? recorder?.identity : undefined });
        appendEntries(db, run.id, [{ type: "run", value: run }]);
      }),
    cache: { get: (key) => getCached.get(key), set: (key, value) => void setCached.run(key, value) },
    transaction: (work) => inTransaction(db, work),
    close() {
      sqlite.close();
      recorder?.release();
    },
  };
}

/** A store's runs share a salt, so that a secret that thousands of them know has one fingerprint. */
function saltOf(store: RecordingStore): string {
  const salt = store.cache.get("salt");
  if (salt) return salt;
  store.db.$client
    .prepare("insert or ignore into cache (key, value) values ('salt', ?)")
    .run(randomBytes(16).toString("hex"));
  return saltOf(store);
}

/** A redactor for a new run, whose fingerprints can serve the other runs of its workspace. */
export const newRunRedactor = (store: RecordingStore, secrets: string[] = []): Redactor =>
  createRedactor(secrets, { salt: saltOf(store), secrets: [] });
