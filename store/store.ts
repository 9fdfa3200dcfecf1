import { drizzle } from "drizzle-orm/better-sqlite3";
import type { RunReader } from "../trajectory/reader.js";
import { secretRemover } from "../trajectory/shown-reader.js";
import type { AssessmentType, AssessmentValue } from "../trajectory/verdict.js";
import { memoised } from "../util/memo.js";
import { type Assessment, appendAssessment, readAssessments } from "./assessments.js";
import type { Database } from "./database.js";
import { storeLocation } from "./location.js";
import { createReader } from "./reader.js";
import { openForRecording, type RecordingStore } from "./recording.js";
import { fingerprintsAround, fingerprintsInWorkspace, fingerprintsOf } from "./run-secrets.js";
import { findRunRow, type RunSummary, runOf, summariseRuns } from "./runs.js";

/** Wherever a run is named, an id, a unique prefix or `last` will do. */
export interface Store extends RecordingStore {
  /** @internal For the store's own modules. */
  readonly db: Database;
  /** Oldest first. The records that `proctor undo` keeps are left out, unless `undos` is set. */
  runs(filter?: { sourceKey?: string; conversationId?: string; undos?: boolean }): RunSummary[];
  summary(run: string): RunSummary;
  reader(run: string): RunReader;
  assess<Type extends AssessmentType>(run: string, type: Type, value: AssessmentValue<Type>): void;
  /** Oldest first. */
  assessments<Type extends AssessmentType>(run: string, type?: Type): Assessment<Type>[];
  latest<Type extends AssessmentType>(run: string, type: Type): Assessment<Type> | undefined;
}

/**
 * Opens a store, creating or migrating it if needed.
 *
 * @example
 * const store = openStore();
 * for (const event of store.reader("last").events({ kinds: ["exec"] })) console.log(event.argv);
 */
export function openStore(location?: string): Store {
  return withReaders(openForRecording(storeLocation(location)));
}

/** @internal For deleting, which needs the space that the reserve would take. */
export const openWithoutReserve = (folder: string) =>
  withReaders(openForRecording(folder, { reserve: false }));

/** @internal The whole store, on the same connection. */
export function withReaders(recording: RecordingStore): Store {
  const db = drizzle(recording.db.$client);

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
    ...recording,
    db,
    runs: ({ undos, ...filter } = {}) =>
      shown(summariseRuns(db, filter).filter((run) => undos || !run.undoes)),
    summary: (run) => shown(summariseRuns(db, { key: findRunRow(db, run).key }))[0] as RunSummary,
    reader(run) {
      const row = findRunRow(db, run);
      const reader = createReader(db, recording.blobs, row, runOf(db, row));
      return { ...reader, fingerprints: () => fingerprintsAround(store, reader.run) };
    },
    assess: (run, type, value) =>
      store.transaction(() => {
        const row = findRunRow(db, run);
        appendAssessment(db, row, { type, time: Date.now(), record: row.head, value });
      }),
    assessments: (run, type) => readAssessments(db, findRunRow(db, run), { type }),
    latest: (run, type) => readAssessments(db, findRunRow(db, run), { type, latest: 1 })[0],
  };
  return store;
}
