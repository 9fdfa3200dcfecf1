import { and, desc, eq, getTableColumns, sql } from "drizzle-orm";
import type { Run } from "../trajectory/run.js";
import { ProctorError } from "../util/error.js";
import { oneLine } from "../util/text.js";
import { type Database, folderOf } from "./database.js";
import { preparedOnce } from "./prepared.js";
import { mayBeRecording } from "./recorder-liveness.js";
import { runs } from "./schema.js";

export type RunRow = typeof runs.$inferSelect;

export interface RunSummary extends Run {
  turns: number;
  toolCalls: number;
  events: number;
  /** The head of the run's hash chain. */
  hash: string;
}

const selectById = preparedOnce((db) =>
  db
    .select()
    .from(runs)
    .where(eq(runs.id, sql.placeholder("id")))
    .prepare(),
);

export const hasRun = (db: Database, id: string) => selectById(db).get({ id }) !== undefined;

const isNoUndo = sql`${runs.info} ->> '$.undoes' is null`;

/** The run that an id, a unique prefix or `last` names. The record of an undo is never `last`. */
export function findRunRow(db: Database, reference: string): RunRow {
  if (reference === "last") {
    const last = db.select().from(runs).where(isNoUndo).orderBy(desc(runs.key)).limit(1).get();
    if (!last) throw new ProctorError("The store has no runs yet. Record one with `proctor run -- AGENT`");
    return last;
  }
  const exact = selectById(db).get({ id: reference });
  if (exact) return exact;
  const matches = db.select().from(runs).where(sql`instr(${runs.id}, ${reference}) = 1`).limit(6).all();
  const [match] = matches;
  if (!match || reference === "")
    throw new ProctorError(`No run matches "${oneLine(reference)}". \`proctor runs\` lists them`);
  if (matches.length > 1) {
    throw new ProctorError(
      `"${reference}" matches several runs, among them ${matches.map(({ id }) => id).join(", ")}`,
    );
  }
  return match;
}

/** The run in a row. One marked "recording" whose recorder has died is reported as "interrupted". */
export function runOf(db: Database, row: RunRow): Run {
  const run: Run = JSON.parse(row.info);
  // A run from a bundle always counts as imported, whatever origin it claims.
  if (row.importedFrom !== null) Object.assign(run, { origin: "imported", bundle: row.importedFrom });
  return run.status === "recording" && !mayBeRecording(folderOf(db), row.recorder)
    ? { ...run, status: "interrupted" }
    : run;
}

type RunFilter = { key?: number; sourceKey?: string; conversationId?: string };

const selectSummaries = preparedOnce((db, ...columns: (keyof RunFilter)[]) =>
  db
    .select({
      ...getTableColumns(runs),
      turns: sql<number>`(
        select coalesce(nullif(count(distinct body ->> '$.number') filter (where body ->> '$.command' is null), 0), count(*))
        from turns where run = runs.key
      )`,
      toolCalls: sql<number>`(select coalesce(max(n), 0) from calls where run = runs.key)`,
      events: sql<number>`(select coalesce(max(n), 0) from events where run = runs.key)`,
    })
    .from(runs)
    .where(and(...columns.map((column) => eq(runs[column], sql.placeholder(column)))))
    .orderBy(runs.key)
    .prepare(),
);

/** Oldest first. */
export function summariseRuns(db: Database, filter: RunFilter = {}): RunSummary[] {
  const columns = (["key", "sourceKey", "conversationId"] as const).filter(
    (column) => filter[column] !== undefined,
  );
  return selectSummaries(db, ...columns)
    .all(filter)
    .map((row) => ({
      ...runOf(db, row),
      turns: row.turns,
      toolCalls: row.toolCalls,
      events: row.events,
      hash: row.head,
    }));
}

/** Oldest first. Reads nothing but the ids, so it works on a damaged store. */
export function runIds(db: Database): string[] {
  return db
    .select({ id: runs.id })
    .from(runs)
    .orderBy(runs.key)
    .all()
    .map(({ id }) => id);
}
