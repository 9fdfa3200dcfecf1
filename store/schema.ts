import { sql } from "drizzle-orm";
import { blob, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const runs = sqliteTable(
  "runs",
  {
    key: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    /** The run's `run_notes` merged into one JSON object, so that listing runs need not replay them. */
    info: text().notNull(),
    /** How many entries the hash chain has, and its last hash. */
    length: integer().notNull(),
    head: text().notNull(),
    /** The process that is recording, to tell a live run from an interrupted one. */
    recorder: text(),
    /** The bundle that it came in. It is outside the chain, which stays as its recorder wrote it. */
    importedFrom: text("imported_from"),
    sourceKey: text("source_key").generatedAlwaysAs(sql`info ->> '$.source.key'`),
    conversationId: text("conversation_id").generatedAlwaysAs(sql`info ->> '$.conversationId'`),
  },
  (table) => [index("runs_source").on(table.sourceKey), index("runs_conversation").on(table.conversationId)],
);

// `body` is the only data in a row, and other columns are generated from it, so the hash covers everything.
// The one exception is a segment of events, which segments.ts describes.
const entryColumns = () => ({
  run: integer().notNull(),
  /** Position among the run's entries of this type, from 1. */
  n: integer().notNull(),
  /** Position in the run's hash chain, from 1. */
  seq: integer().notNull(),
  hash: blob({ mode: "buffer" }).notNull(),
  body: text().notNull(),
});

const entryTable = (name: string) =>
  sqliteTable(name, entryColumns(), (table) => [primaryKey({ columns: [table.run, table.n] })]);

export const runNotes = entryTable("run_notes");
export const turns = entryTable("turns");
export const messages = entryTable("messages");
export const tools = entryTable("tools");
export const calls = entryTable("calls");
export const results = entryTable("results");
export const sideRequests = entryTable("side_requests");
export const attributions = entryTable("attributions");
export const snapshots = entryTable("snapshots");
export const versions = entryTable("versions");
export const terminal = entryTable("terminal");

export const events = sqliteTable(
  "events",
  {
    ...entryColumns(),
    kind: text().generatedAlwaysAs(sql`body ->> '$.kind'`),
    cause: integer().generatedAlwaysAs(sql`body ->> '$.cause'`),
    packed: blob({ mode: "buffer" }),
  },
  (table) => [
    primaryKey({ columns: [table.run, table.n] }),
    index("events_kind").on(table.run, table.kind, table.n),
    index("events_cause").on(table.run, table.cause, table.n),
  ],
);

/** Audits, test results and decisions. They form a second chain, so that reviewing leaves a run's hash alone. */
export const assessments = sqliteTable(
  "assessments",
  {
    run: integer().notNull(),
    n: integer().notNull(),
    hash: text().notNull(),
    body: text().notNull(),
    type: text().generatedAlwaysAs(sql`body ->> '$.type'`),
    importedFrom: text("imported_from"),
  },
  (table) => [
    primaryKey({ columns: [table.run, table.n] }),
    index("assessments_type").on(table.run, table.type, table.n),
  ],
);

/**
 * File contents and folder listings by SHA-256. One of the columns holds them, or else a file beside the
 * database.
 */
export const blobs = sqliteTable("blobs", {
  hash: text().primaryKey(),
  data: blob({ mode: "buffer" }),
  compressed: blob({ mode: "buffer" }),
  /** The hashes of the blobs that it is made of, 32 bytes each. */
  parts: blob({ mode: "buffer" }),
});

/** Under keys of the form `KIND:…`: file stamps, judges' replies, finished attempts, secrets' fingerprints. */
export const cache = sqliteTable("cache", { key: text().primaryKey(), value: text().notNull() });

export const entryTables = {
  run: runNotes,
  turn: turns,
  message: messages,
  tool: tools,
  call: calls,
  result: results,
  sideRequest: sideRequests,
  attribution: attributions,
  event: events,
  snapshot: snapshots,
  version: versions,
  terminal,
};
