import { eq } from "drizzle-orm";
import type { RunReader } from "../trajectory/reader.js";
import type { Run } from "../trajectory/run.js";
import { secretRemover } from "../trajectory/shown-reader.js";
import type { AssessmentType, AssessmentValue } from "../trajectory/verdict.js";
import { memoised } from "../util/memo.js";
import { type Assessment, appendAssessment, readAssessments } from "./assessments.js";
import { openBlobs, type StoredBlobs } from "./blobs/blobs.js";
import { type Database, inTransaction, openDatabase } from "./database.js";
import { keepReserve } from "./disk-space.js";
import { storeLocation } from "./location.js";
import { createReader } from "./reader.js";
import { markRecorder, type RecorderMark } from "./recorder-liveness.js";
import { fingerprintsAround, fingerprintsInWorkspace, fingerprintsOf } from "./run-secrets.js";
import { findRunRow, insertRun, type RunSummary, runOf, summariseRuns } from "./runs.js";
import { cache } from "./schema.js";
import { type Appender, appendEntries } from "./writer.js";

/** Wherever a run is named, an id, a unique prefix or `last` will do. */
export interface Store {
  readonly folder: string;
  /** @internal For the store's own modules. */
  readonly db: Database;
  readonly blobs: StoredBlobs;
  /** Oldest first. The records that `proctor undo` keeps are left out, unless `undos` is set. */
  runs(filter?: { sourceKey?: string; conversationId?: string; undos?: boolean }): RunSummary[];
  summary(run: string): RunSummary;
  reader(run: string): RunReader;
  createRun(run: Run): void;
  append: Appender;
  assess<Type extends AssessmentType>(run: string, type: Type, value: AssessmentValue<Type>): void;
  /** Oldest first. */
  assessments<Type extends AssessmentType>(run: string, type?: Type): Assessment<Type>[];
  latest<Type extends AssessmentType>(run: string, type: Type): Assessment<Type> | undefined;
  readonly cache: { get(key: string): string | undefined; set(key: string, value: string): void };
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

/**
 * Opens a store, creating or migrating it if needed.
 *
 * @example
 * const store = openStore();
 * for (const event of store.reader("last").events({ kinds: ["exec"] })) console.log(event.argv);
 */
export function openStore(location?: string): Store {
  const store = openWithoutReserve(storeLocation(location));
  keepReserve(store.folder);
  // Otherwise a secret that `scrubRun` removes could stay in the file's unused space.
  store.db.$client.pragma("secure_delete = on");
  return store;
}

/** @internal For deleting, which needs the space that the reserve would take. */
export function openWithoutReserve(folder: string): Store {
  const db = openDatabase(folder);
  const blobs = openBlobs(db, folder);
  const append: Appender = (runId, entries) => appendEntries(db, runId, entries);
  let recorder: RecorderMark | undefined;

  /**
   * Redacts a summary's task and command again, since a secret may have become known after they were stored.
   */
  function shown(runs: RunSummary[]): RunSummary[] {
    const removerIn = memoised(
      (workspace: string) => secretRemover(fingerprintsInWorkspace(store, workspace)),
      100,
    );
    return runs.map((run) => {
      const { task, command } = run;
      const given = removerIn(run.workspace)({ ...(task && { task }), ...(command && { command }) });
      return { ...run, ...secretRemover(fingerprintsOf(store, run.id))(given) };
    });
  }

  const store: Store = {
    folder,
    db,
    blobs,
    append,
    runs: ({ undos, ...filter } = {}) =>
      shown(summariseRuns(db, filter).filter((run) => undos || !run.undoes)),
    summary: (run) => shown(summariseRuns(db, { key: findRunRow(db, run).key }))[0] as RunSummary,
    reader(run) {
      const row = findRunRow(db, run);
      const reader = createReader(db, blobs, row, runOf(db, row));
      return { ...reader, fingerprints: () => fingerprintsAround(store, reader.run) };
    },
    createRun: (run) =>
      inTransaction(db, () => {
        const live = run.status === "recording";
        if (live) recorder ??= markRecorder(folder);
        keepReserve(folder);
        insertRun(db, { id: run.id, recorder: live ? recorder?.identity : null });
        append(run.id, [{ type: "run", value: run }]);
      }),
    assess(run, type, value) {
      const row = findRunRow(db, run);
      appendAssessment(db, row, { type, time: Date.now(), record: row.head, value });
    },
    assessments: (run, type) => readAssessments(db, findRunRow(db, run), { type }),
    latest: (run, type) => readAssessments(db, findRunRow(db, run), { type, latest: 1 })[0],
    cache: {
      get: (key) => db.select().from(cache).where(eq(cache.key, key)).get()?.value,
      set(key, value) {
        db.insert(cache)
          .values({ key, value })
          .onConflictDoUpdate({ target: cache.key, set: { value } })
          .run();
      },
    },
    transaction: (work) => inTransaction(db, work),
    close() {
      db.$client.close();
      recorder?.release();
    },
  };
  return store;
}
