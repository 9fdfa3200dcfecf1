import { eq, getTableName, max } from "drizzle-orm";
import type { Entry, EntryType } from "../trajectory/entry.js";
import { ProctorError } from "../trajectory/error.js";
import { canonicalJson, chainNext } from "./chain.js";
import { type Database, inTransaction } from "./database.js";
import { entryTables, runs } from "./schema.js";

/** Appends entries to a run's chain in one transaction, and returns the new head. They must be redacted. */
export type Appender = (runId: string, entries: Iterable<Entry>) => string;

export function createAppender(db: Database): Appender {
  const inserts = new Map<EntryType, { run(...values: unknown[]): unknown }>();

  // The one hot statement: positional values skip drizzle's placeholder mapping for each event.
  function insertInto(type: EntryType) {
    const statement =
      inserts.get(type) ??
      db.$client.prepare(
        `insert into ${getTableName(entryTables[type])} (run, n, seq, hash, body) values (?, ?, ?, unhex(?), ?)`,
      );
    inserts.set(type, statement);
    return statement;
  }

  return (runId, entries) =>
    inTransaction(db, () => {
      const run = db.select().from(runs).where(eq(runs.id, runId)).get();
      if (!run) throw new ProctorError(`Run ${runId} is no longer in the store`);
      let { info, length, head } = run;
      const counts = new Map<EntryType, number>();
      for (const { type, value } of entries) {
        const n = (counts.get(type) ?? countEntries(db, run.key, type)) + 1;
        counts.set(type, n);
        if (type === "event" && value.id !== `e${n}`)
          throw new ProctorError(`Event ${value.id} came where e${n} belongs`);
        const body = canonicalJson(value);
        head = chainNext(head, type, body);
        insertInto(type).run(run.key, n, ++length, head, body);
        if (type === "run") info = canonicalJson({ ...JSON.parse(info), ...JSON.parse(body) });
      }
      db.update(runs)
        .set(info === run.info ? { length, head } : { info, length, head })
        .where(eq(runs.key, run.key))
        .run();
      return head;
    });
}

export function countEntries(db: Database, runKey: number, type: EntryType): number {
  const table = entryTables[type];
  return (
    db
      .select({ last: max(table.n) })
      .from(table)
      .where(eq(table.run, runKey))
      .get()?.last ?? 0
  );
}
