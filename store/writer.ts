import type { Entry, EntryType } from "../trajectory/entry.js";
import { ProctorError } from "../util/error.js";
import { canonicalJson, chainNext, chainStart } from "./chain.js";
import { type Connection, inTransaction } from "./database.js";
import { createRowWriter } from "./entry-rows.js";
import { preparedOnce } from "./prepared.js";
import type { runs } from "./schema.js";
import { fitsSegment } from "./segments.js";
import { bodiesOf, type ReadSeries } from "./series.js";

/** Appends entries to a run's chain in one transaction, and returns the new head. They must be redacted. */
export type Appender = (runId: string, entries: Iterable<Entry | ReadSeries>) => string;

type ChainEnd = Pick<typeof runs.$inferSelect, "key" | "info" | "length" | "head">;

const statementsOf = preparedOnce(({ $client: sqlite }: Connection) => ({
  insert: sqlite.prepare(
    "insert into runs (id, recorder, imported_from, info, length, head) values (?, ?, ?, '{}', 0, ?)",
  ),
  findEnd: sqlite.prepare<[string], ChainEnd>("select key, info, length, head from runs where id = ?"),
  moveEnd: sqlite.prepare("update runs set length = ?, head = ? where key = ?"),
  setInfo: sqlite.prepare("update runs set info = ? where key = ?"),
}));

/** Adds a run whose record is still empty. */
export function insertRun(
  db: Connection,
  { id, recorder, importedFrom }: { id: string; recorder?: string; importedFrom?: string },
): void {
  statementsOf(db).insert.run(id, recorder, importedFrom, chainStart(id, "record"));
}

export function appendEntries(db: Connection, runId: string, entries: Iterable<Entry | ReadSeries>): string {
  const { findEnd, moveEnd, setInfo } = statementsOf(db);
  return inTransaction(db, () => {
    const run = findEnd.get(runId);
    if (!run) throw new ProctorError(`Run ${runId} is no longer in the store`);
    let { info, length, head } = run;
    const rows = createRowWriter(db, run.key);
    function add(type: EntryType, n: number, body: string, packedCause?: number): void {
      head = chainNext(head, type, body);
      rows.add(type, { n, seq: ++length, hash: head, body }, packedCause);
    }
    for (const entry of entries) {
      const n = rows.next(entry.type === "reads" ? "event" : entry.type);
      const id = entry.type === "reads" ? `e${entry.first}` : entry.type === "event" && entry.value.id;
      if (id !== false && id !== `e${n}`) throw new ProctorError(`Event ${id} came where e${n} belongs`);
      if (entry.type === "reads") {
        let next = n;
        for (const body of bodiesOf(entry)) add("event", next++, body, entry.cause);
        continue;
      }
      const body = canonicalJson(entry.value);
      const fits = entry.type === "event" && fitsSegment(body, entry.value.cause, n);
      add(entry.type, n, body, fits ? entry.value.cause : undefined);
      if (entry.type === "run") info = canonicalJson({ ...JSON.parse(info), ...JSON.parse(body) });
    }
    rows.finish();
    moveEnd.run(length, head, run.key);
    if (info !== run.info) setInfo.run(info, run.key);
    return head;
  });
}
