import { and, eq, gt, lte, sql } from "drizzle-orm";
import type { EntryType } from "../trajectory/entry.js";
import { ProctorError } from "../util/error.js";
import type { Database } from "./database.js";
import { preparedOnce } from "./prepared.js";
import { entryTables, events } from "./schema.js";
import { unpackBodies } from "./segments.js";

const FIRST_PAGE = 64;
const LARGEST_PAGE = 4096;

/** A run as far as its chain reached at one moment. */
export interface RunExtent {
  key: number;
  length: number;
}

export type EntryRow = [n: number, body: string];

/** Keeps the events that have this value in an indexed column. */
type Having = [column: "kind" | "cause", value: string | number];

const selectPage = preparedOnce((db, type: EntryType, column?: Having[0]) => {
  const table = entryTables[type];
  return db
    .select({ n: table.n, body: table.body, packed: type === "event" ? events.packed : sql`null` })
    .from(table)
    .where(
      and(
        eq(table.run, sql.placeholder("key")),
        column && eq(events[column], sql.placeholder("value")),
        gt(table.n, sql.placeholder("after")),
        lte(table.seq, sql.placeholder("length")),
      ),
    )
    .orderBy(table.n)
    .limit(sql.placeholder("limit"))
    .prepare();
});

const selectRun = preparedOnce((db) => db.$client.prepare("select 1 from runs where key = ?").pluck());

/** Yields rows in order, a page at a time. No statement stays open, so the caller may query between rows. */
export function* entryRows(
  db: Database,
  { key, length }: RunExtent,
  type: EntryType,
  { having, after = 0, firstPage = FIRST_PAGE }: { having?: Having; after?: number; firstPage?: number } = {},
): Generator<EntryRow> {
  const [column, value] = having ?? [];
  const page = selectPage(db, type, column);
  for (let last = after, limit = firstPage; ; limit = Math.min(limit * 4, LARGEST_PAGE)) {
    const rows = page.values({ key, length, value, after: last, limit }) as [...EntryRow, Buffer | null][];
    for (const [n, body, packed] of rows) {
      if (!packed) yield [n, body];
      else yield* rowsInSegment(packed, n, after);
    }
    if (rows.length < limit) break;
    last = rows.at(-1)?.[0] ?? last;
  }
  // A run's row goes before its entries do, so while it is there, none was missing.
  if (!selectRun(db).get(key)) throw new ProctorError("The run was removed while it was being read");
}

function rowsInSegment(packed: Buffer, last: number, after: number): EntryRow[] {
  const bodies = unpackBodies(packed);
  if (bodies.length === 0) throw new ProctorError(`The events up to e${last} are damaged in the store`);
  const first = last - bodies.length + 1;
  return bodies.map((body, at): EntryRow => [first + at, body]).slice(Math.max(0, after + 1 - first));
}

/** Merges sequences that are each in order of their first element. */
export function* mergeInOrder<Row extends [number, ...unknown[]]>(sources: Iterator<Row>[]): Generator<Row> {
  const [only] = sources;
  if (sources.length <= 1) {
    if (only) yield* { [Symbol.iterator]: () => only };
    return;
  }
  const left = mergeInOrder(sources.slice(0, sources.length >> 1));
  const right = mergeInOrder(sources.slice(sources.length >> 1));
  let [a, b] = [left.next(), right.next()];
  while (!a.done || !b.done) {
    if (!a.done && (b.done || a.value[0] <= b.value[0])) {
      yield a.value;
      a = left.next();
    } else if (!b.done) {
      yield b.value;
      b = right.next();
    }
  }
}
