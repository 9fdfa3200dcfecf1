import { and, eq, gt, sql } from "drizzle-orm";
import type { EntryType } from "../trajectory/entry.js";
import { mergeInOrder } from "./cursor.js";
import type { Database } from "./database.js";
import { entryTables } from "./schema.js";

const PAGE = 2000;

export interface ChainedEntry {
  type: EntryType;
  n: number;
  seq: number;
  hash: string;
  body: string;
}

/** Every entry of a run, exactly as stored, in the order of its hash chain. */
export function* chainOf(db: Database, runKey: number): Generator<ChainedEntry> {
  const types = Object.keys(entryTables) as EntryType[];
  for (const [, entry] of mergeInOrder(types.map((type) => entriesOfType(db, runKey, type)))) yield entry;
}

export function* entriesOfType(
  db: Database,
  runKey: number,
  type: EntryType,
): Generator<[seq: number, ChainedEntry]> {
  const table = entryTables[type];
  const page = db
    .select({ n: table.n, seq: table.seq, hash: sql<string>`lower(hex(${table.hash}))`, body: table.body })
    .from(table)
    .where(and(eq(table.run, runKey), gt(table.n, sql.placeholder("after"))))
    .orderBy(table.n)
    .limit(PAGE)
    .prepare();
  for (let after = Number.MIN_SAFE_INTEGER; ; ) {
    const rows = page.all({ after });
    for (const row of rows) yield [row.seq, { type, ...row }];
    if (rows.length < PAGE) return;
    after = rows.at(-1)?.n ?? after;
  }
}
