// Takes secrets out of what was stored before they were known, and computes the run's hash chains again.
import { and, eq, getTableName, like } from "drizzle-orm";
import type { TerminalChunk } from "../trajectory/conversation.js";
import type { EntryType } from "../trajectory/entry.js";
import { type Redactor, withoutSpans } from "../trajectory/redact.js";
import { attempt } from "../util/attempt.js";
import { assessmentRows, nextReviewHash } from "./assessments.js";
import { canonicalJson, chainNext, chainStart } from "./chain.js";
import { emptyLog } from "./disk-space.js";
import { chainOf, entriesOfType } from "./entries.js";
import { removeSearchIndex } from "./remove.js";
import { keepFormerHashes } from "./run-secrets.js";
import { findRunRow, type RunRow } from "./runs.js";
import { assessments, cache, entryTables, runs } from "./schema.js";
import { packBodies, unpackBodies } from "./segments.js";
import type { Store } from "./store.js";
import { alterationOf } from "./verify.js";

/** In characters. Terminal output is searched in stretches that end at a line end. */
const STRETCH = 1 << 20;

/** New bodies: of entries by their position in the chain, and of assessments by theirs. */
interface Corrections {
  entries: Map<number, string>;
  assessments: Map<number, string>;
}

/** Whether the run's entries or assessments hold a secret that the redactor knows by value. */
export function holdsKnownSecret(store: Store, run: string, redactor: Redactor): boolean {
  const { entries, assessments } = correctionsFor(store, findRunRow(store.db, run), redactor);
  return entries.size + assessments.size > 0;
}

/**
 * Removes those secrets, and returns the record's new hash if there were any. A record that does not verify is
 * left alone, since new hashes would hide what was done to it.
 */
export function scrubRun(store: Store, run: string, redactor: Redactor): string | undefined {
  // Most runs hold none, and looking needs no lock.
  if (!holdsKnownSecret(store, run, redactor)) return undefined;
  return store.transaction(() => {
    if (alterationOf(store, run, { contents: false })) return undefined;
    const row = findRunRow(store.db, run);
    const hashes = () => [
      findRunRow(store.db, run).head,
      ...assessmentRows(store.db, row.key).map(({ hash }) => hash),
    ];
    const before = hashes();
    const head = reseal(store, row, correctionsFor(store, row, redactor));
    const after = new Set(hashes());
    keepFormerHashes(
      store,
      row.id,
      before.filter((hash) => !after.has(hash)),
    );
    for (const { key, value } of store.db.select().from(cache).where(like(cache.key, "judge:%")).all())
      if (redactor.holdsKnown(value)) store.db.delete(cache).where(eq(cache.key, key)).run();
    removeSearchIndex(store.folder);
    // The write-ahead log has the old pages. It can be emptied only once the outermost transaction has ended.
    queueMicrotask(() => attempt(() => emptyLog(store.db)));
    return head;
  });
}

function correctionsFor(store: Store, { key }: RunRow, redactor: Redactor): Corrections {
  const found: Corrections = {
    entries: new Map(terminalCorrections(store, key, redactor)),
    assessments: new Map(),
  };
  function check(into: Map<number, string>, position: number, body: string, type?: string): void {
    if (!redactor.holdsKnown(body)) return;
    const value = JSON.parse(body);
    const redacted = redactor.value(value);
    // Rules name secrets and patterns for them; redacting those would change what is audited.
    if (type === "run" && value.settings) redacted.settings.rules = value.settings.rules;
    if (!type && value.type === "adoption") return;
    if (canonicalJson(redacted) !== body) into.set(position, canonicalJson(redacted));
  }
  for (const [type, table] of Object.entries(entryTables)) {
    if (type === "terminal") continue;
    const rows = store.db.$client.prepare<[number], { seq: number; body: string; packed?: Buffer }>(
      `select seq, body ${"packed" in table ? ", packed" : ""} from ${getTableName(table)} where run = ?`,
    );
    for (const { seq, body, packed } of rows.iterate(key)) {
      const bodies = packed ? unpackBodies(packed) : [body];
      if (packed && !redactor.holdsKnown(bodies.join("\n"))) continue;
      for (const [at, each] of bodies.entries())
        check(found.entries, seq - bodies.length + 1 + at, each, type);
    }
  }
  for (const { n, body } of assessmentRows(store.db, key)) check(found.assessments, n, body);
  return found;
}

/** Redacts terminal output across chunks, since a secret may span several, as a typed one does. */
function* terminalCorrections(store: Store, runKey: number, redactor: Redactor): Generator<[number, string]> {
  let chunks: [seq: number, TerminalChunk][] = [];
  let text = "";
  function* inStretch(): Generator<[number, string]> {
    const spans = redactor.holdsKnown(text) ? redactor.spans(text) : [];
    let at = 0;
    for (const [seq, chunk] of chunks) {
      const data = withoutSpans(text, spans, at, at + chunk.data.length);
      if (data !== chunk.data) yield [seq, canonicalJson({ ...chunk, data })];
      at += chunk.data.length;
    }
    [chunks, text] = [[], ""];
  }
  for (const [seq, { body }] of entriesOfType(store.db, runKey, "terminal")) {
    const chunk: TerminalChunk = JSON.parse(body);
    if (chunk.code !== "o") continue;
    chunks.push([seq, chunk]);
    text += chunk.data;
    if (text.length > (chunk.data.endsWith("\n") ? STRETCH : 16 * STRETCH)) yield* inStretch();
  }
  yield* inStretch();
}

function reseal({ db }: Store, run: RunRow, corrections: Corrections): string {
  const updates = new Map(
    Object.entries(entryTables).map(([type, table]) => [
      type as EntryType,
      db.$client.prepare(
        `update ${getTableName(table)} set hash = unhex(?), body = coalesce(?, body) where run = ? and n = ?`,
      ),
    ]),
  );
  const verdicts = assessmentRows(db, run.key).map(({ n, body }) => ({
    n,
    ...JSON.parse(corrections.assessments.get(n) ?? body),
  }));
  /** For each state of the record that an assessment names, its new hash. */
  const states = new Map<string, string>(verdicts.map(({ record }) => [record, record]));
  let [head, info] = [chainStart(run.id, "record"), {}];
  const repack = db.$client.prepare("update events set packed = ? where run = ? and n = ?");
  const packed: string[] = [];
  for (const { type, n, seq, hash, body, segment } of chainOf(db, run.key)) {
    const corrected = corrections.entries.get(seq);
    head = chainNext(head, type, corrected ?? body);
    if (type === "run") info = { ...info, ...JSON.parse(corrected ?? body) };
    if (n === segment?.[0]) packed.length = 0;
    if (segment) packed.push(corrected ?? body);
    if (hash === undefined || hash === head) continue;
    updates.get(type)?.run(head, segment ? null : (corrected ?? null), run.key, n);
    if (segment && packed.some((_, back) => corrections.entries.has(seq - back)))
      repack.run(packBodies(packed), run.key, n);
    if (states.has(hash)) states.set(hash, head);
  }
  db.update(runs)
    .set({ head, info: canonicalJson(info) })
    .where(eq(runs.key, run.key))
    .run();

  let hash: string | undefined;
  for (const { n, ...assessment } of verdicts) {
    const body = canonicalJson({ ...assessment, record: states.get(assessment.record) });
    hash = nextReviewHash(run.id, hash, body);
    db.update(assessments)
      .set({ hash, body })
      .where(and(eq(assessments.run, run.key), eq(assessments.n, n)))
      .run();
  }
  return head;
}
