import { and, eq, gt, sql } from "drizzle-orm";
import type { EntryType } from "../trajectory/entry.js";
import { attempt } from "../util/attempt.js";
import { mergeInOrder } from "./cursor.js";
import type { Database } from "./database.js";
import { preparedOnce } from "./prepared.js";
import { entryTables, events } from "./schema.js";
import { fitsSegment, MOST_PACKED, segmentBody, unpackBodies } from "./segments.js";

const PAGE = 2000;

export interface ChainedEntry {
  type: EntryType;
  n: number;
  seq: number;
  /** Within a segment, only the last event has its hash stored. */
  hash?: string;
  body: string;
  /** The positions of the first and last events of its segment. */
  segment?: [first: number, last: number];
}

/** Every entry of a run, exactly as stored, in the order of its hash chain. */
export function* chainOf(db: Database, runKey: number): Generator<ChainedEntry> {
  const types = Object.keys(entryTables) as EntryType[];
  for (const [, entry] of mergeInOrder(types.map((type) => entriesOfType(db, runKey, type)))) yield entry;
}

const selectPage = preparedOnce((db, type: EntryType) => {
  const table = entryTables[type];
  return db
    .select({
      n: table.n,
      seq: table.seq,
      hash: sql`lower(hex(${table.hash}))`,
      body: table.body,
      packed: type === "event" ? events.packed : sql`null`,
    })
    .from(table)
    .where(and(eq(table.run, sql.placeholder("runKey")), gt(table.n, sql.placeholder("after"))))
    .orderBy(table.n)
    .limit(PAGE)
    .prepare();
});

type Row = [n: number, seq: number, hash: string, body: string, packed: Buffer | null];

export function* entriesOfType(
  db: Database,
  runKey: number,
  type: EntryType,
): Generator<[seq: number, ChainedEntry]> {
  for (let after = Number.MIN_SAFE_INTEGER; ; ) {
    const rows = selectPage(db, type).values({ runKey, after }) as Row[];
    for (const [n, seq, hash, body, packed] of rows) {
      if (!packed) yield [seq, { type, n, seq, hash, body }];
      else yield* entriesInSegment({ type, n, seq, hash, body }, packed);
    }
    if (rows.length < PAGE) return;
    after = rows.at(-1)?.[0] ?? after;
  }
}

/** A segment that does not hold what its row says gives events with empty bodies, which break the chain. */
function* entriesInSegment(last: ChainedEntry, packed: Buffer): Generator<[seq: number, ChainedEntry]> {
  const { cause = 0, count = 1 } = attempt(() => JSON.parse(last.body)) ?? {};
  const bodies = unpackBodies(packed);
  const isWhole = last.body === segmentBody(cause, bodies.length);
  const length = isWhole ? bodies.length : Math.min(Math.max(Number(count) || 1, 1), MOST_PACKED);
  const segment: ChainedEntry["segment"] = [last.n - length + 1, last.n];
  for (let at = 0; at < length; at++) {
    const [n, seq, body = ""] = [segment[0] + at, last.seq - length + 1 + at, bodies[at]];
    const hash = n === last.n ? last.hash : undefined;
    yield [
      seq,
      { type: "event", n, seq, hash, body: isWhole && fitsSegment(body, cause, n) ? body : "", segment },
    ];
  }
}
