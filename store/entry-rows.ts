// Recording runs these statements all the time, so they are plain SQL.
import type { EntryType } from "../trajectory/entry.js";
import type { Connection } from "./database.js";
import { preparedOnce } from "./prepared.js";
import { FEWEST_PACKED, MOST_PACKED, packBodies, segmentBody } from "./segments.js";

interface Row {
  n: number;
  seq: number;
  hash: string;
  body: string;
}

/** The tables of schema.ts that are not named by their type's plural. */
const TABLES: { [Type in EntryType]?: string } = {
  run: "run_notes",
  sideRequest: "side_requests",
  terminal: "terminal",
};
const tableOf = (type: EntryType) => TABLES[type] ?? `${type}s`;

const insertRow = preparedOnce((db: Connection, type: EntryType) =>
  db.$client.prepare(`insert into ${tableOf(type)} (run, n, seq, hash, body) values (?, ?, ?, unhex(?), ?)`),
);

const insertSegment = preparedOnce((db: Connection) =>
  db.$client.prepare("insert into events (run, n, seq, hash, body, packed) values (?, ?, ?, unhex(?), ?, ?)"),
);

const countRows = preparedOnce((db: Connection, type: EntryType) =>
  db.$client.prepare<[number], number | null>(`select max(n) from ${tableOf(type)} where run = ?`).pluck(),
);

/** Writes one run's rows within one transaction, which must call `finish`. */
export function createRowWriter(db: Connection, run: number) {
  const counts = new Map<EntryType, number>();
  /** Events that may become a segment, and their cause. */
  let series: Row[] = [];
  let seriesCause = 0;
  const insert = (type: EntryType, { n, seq, hash, body }: Row) =>
    insertRow(db, type).run(run, n, seq, hash, body);

  function finish(): void {
    const last = series.at(-1);
    if (last && series.length >= FEWEST_PACKED) {
      const packed = packBodies(series.map(({ body }) => body));
      insertSegment(db).run(
        run,
        last.n,
        last.seq,
        last.hash,
        segmentBody(seriesCause, series.length),
        packed,
      );
    } else {
      for (const row of series) insert("event", row);
    }
    series = [];
  }

  return {
    finish,
    /** The position of the next entry among those of its type. */
    next: (type: EntryType) => (counts.get(type) ?? countRows(db, type).get(run) ?? 0) + 1,
    /**
     * Adds a row. `cause` is given for an event that may be packed into a segment with others of that cause.
     */
    add(type: EntryType, row: Row, cause?: number): void {
      counts.set(type, row.n);
      const fits = cause !== undefined;
      if (!fits || cause !== seriesCause || series.length === MOST_PACKED) finish();
      if (!fits) return void insert(type, row);
      seriesCause = cause;
      series.push(row);
    },
  };
}
