import type { EntryType } from "../trajectory/entry.js";
import { attempt } from "../util/attempt.js";
import { ProctorError } from "../util/error.js";
import { oneLine } from "../util/text.js";
import { assessmentRows, nextReviewHash } from "./assessments.js";
import { forgetStamps, intactBlob } from "./blobs/blobs.js";
import { canonicalJson, chainNext, chainStart } from "./chain.js";
import { type ChainedEntry, chainOf } from "./entries.js";
import { blobsOf } from "./references.js";
import { formerHashes } from "./run-secrets.js";
import { findRunRow, type RunRow } from "./runs.js";
import type { Store } from "./store.js";

export interface Verification {
  run: string;
  ok: boolean;
  /** The first thing that is altered or missing. */
  problem?: string;
  entries: number;
  /** The head of the record's chain. */
  hash: string;
  /** The head of the chain of audits and decisions, if there are any. Each names the record that it judged. */
  reviewHash?: string;
}

/** Recomputes a run's hashes from what is stored. `expect` is a hash, of either chain, that was kept elsewhere. */
export function verifyRun(store: Store, run: string, { expect }: { expect?: string } = {}): Verification {
  // One read transaction, so that a run that is still recording holds still.
  return store.db.$client.transaction(() => {
    const row = findRunRow(store.db, run);
    const review = checkAssessments(store, row);
    const problem =
      checkEntries(store, row) ??
      checkContents(store, row) ??
      review.problem ??
      checkExpected(store, row, review.hashes, expect);
    return {
      run: row.id,
      ok: problem === undefined,
      problem,
      entries: row.length,
      hash: row.head,
      reviewHash: review.hashes.at(-1),
    };
  })();
}

interface Checked {
  /** Changes when another connection writes. */
  version: unknown;
  /** Blobs that were intact. Runs of one project share most of theirs. */
  blobs: Set<string>;
  records: Map<string, Answer>;
}

interface Answer {
  state: string;
  problem?: string;
  restsUntil: number;
}

const checkedIn = new WeakMap<Store, Checked>();
const REST_FACTOR = 20;

export interface CheckOptions {
  /** False leaves the files to be checked when they are read. */
  contents?: boolean;
  /**
   * For a caller that asks all the time, and gives no verdict: while the store keeps changing, checking gets a
   * twentieth of the time.
   */
  polling?: boolean;
}

/**
 * What is altered or missing in a run, if anything. An answer is kept for as long as the database stays as it
 * is, and only in memory: whoever can alter a record could alter a stored answer too.
 */
export function alterationOf(
  store: Store,
  run: string,
  { contents = true, polling }: CheckOptions = {},
): string | undefined {
  return store.db.$client.transaction(() => {
    const row = findRunRow(store.db, run);
    const known = keptAnswer(store, row.id, polling) ?? startCheck(store, row.id)(checkEntries(store, row));
    const problem = known.problem ?? checkAssessments(store, row).problem;
    if (problem || !contents) return problem;
    const { blobs } = checksOf(store);
    const damage = checkContents(store, row, blobs);
    if (damage) blobs.clear();
    return damage;
  })();
}

function checksOf(store: Store): Checked & { state: string } {
  const sqlite = store.db.$client;
  const version = sqlite.pragma("data_version", { simple: true });
  const checked: Checked = checkedIn.get(store) ?? { version, blobs: new Set(), records: new Map() };
  if (checked.version !== version) Object.assign(checked, { version, blobs: new Set() });
  checkedIn.set(store, checked);
  return { ...checked, state: `${version} ${sqlite.prepare("select total_changes()").pluck().get()}` };
}

/** The last check of a run's chain, if it still holds. */
export function keptAnswer(store: Store, id: string, polling?: boolean): Answer | undefined {
  const { records, state } = checksOf(store);
  const known = records.get(id);
  return known && (known.state === state || (polling && performance.now() < known.restsUntil))
    ? known
    : undefined;
}

/** Notes the store's state before a run's chain is checked, and returns the function that keeps the answer. */
export function startCheck(store: Store, id: string): (problem: string | undefined) => Answer {
  const { records, state } = checksOf(store);
  const [start, before] = [performance.now(), records.get(id)];
  return (problem) => {
    const latest = records.get(id);
    // A check that began later has ended first.
    if (latest && latest !== before) return latest;
    const answer = { state, problem, restsUntil: start + (performance.now() - start) * REST_FACTOR };
    records.set(id, answer);
    return answer;
  };
}

/** Refuses a run that does not verify, since no verdict on it would mean anything. */
export function requireIntact(store: Store, run: string, options?: CheckOptions): void {
  const problem = alterationOf(store, run, options);
  if (problem)
    throw new ProctorError(`${brokenRecord(findRunRow(store.db, run).id, problem)}. It gets no verdict`);
}

/** A warning for each audited run whose record no longer verifies, for commands that list stored verdicts. */
export function brokenRecords(store: Store, runs: { id: string }[]): string[] {
  return runs.flatMap(({ id }) => {
    const problem = store.latest(id, "audit") && alterationOf(store, id, { contents: false });
    return problem ? `${brokenRecord(id, problem)}. It gets no verdict` : [];
  });
}

export const brokenRecord = (id: string, problem: string) =>
  `The record of run ${id} does not verify: ${problem}`;

export function checkEntries(store: Store, row: RunRow): string | undefined {
  const counts = new Map<EntryType, number>();
  let [head, length, info] = [chainStart(row.id, "record"), 0, {}];
  let missingAfter: string | undefined;
  let previous = "the start";
  for (const entry of chainOf(store.db, row.key)) {
    const expected = (counts.get(entry.type) ?? 0) + 1;
    counts.set(entry.type, expected);
    if (entry.seq !== ++length) missingAfter ??= `entry ${length} is missing, after ${previous}`;
    // The next entry of the same type tells what the missing one was.
    if (entry.n !== expected)
      return `${nameOf({ type: entry.type, n: expected })} is missing or out of place`;
    if (missingAfter) continue;
    head = chainNext(head, entry.type, entry.body);
    if (entry.hash !== undefined && head !== entry.hash)
      return `${entry.segment ? `one of the events e${entry.segment.join(" to e")}` : nameOf(entry)} was altered`;
    if (entry.type === "run") info = { ...info, ...JSON.parse(entry.body) };
    previous = nameOf(entry);
  }
  if (missingAfter) return missingAfter;
  if (length < row.length)
    return `the record's last entries (${length + 1} to ${row.length}) are missing, after ${previous}`;
  if (length > row.length || head !== row.head)
    return "the record's final hash was altered, or entries were added after it";
  return canonicalJson(info) === row.info ? undefined : "the run's summary was altered";
}

function nameOf({ type, n }: Pick<ChainedEntry, "type" | "n">): string {
  const prefix = ({ event: "e", message: "m", version: "v" } as Partial<Record<EntryType, string>>)[type];
  return prefix ? `${type} ${prefix}${n}` : `${type} entry ${n}`;
}

function checkContents(store: Store, row: RunRow, seen?: Set<string>): string | undefined {
  for (const { hash, usedBy } of blobsOf(store, row.key, seen)) {
    if (intactBlob(store.blobs, hash)) continue;
    attempt(() => forgetStamps(store.db));
    const isMissing = attempt(() => store.blobs.blob(hash) === undefined);
    return `${oneLine(usedBy, 300)} ${isMissing ? "is missing" : "was altered"} (blob ${hash})`;
  }
  return undefined;
}

export function checkAssessments(store: Store, row: RunRow): { hashes: string[]; problem?: string } {
  const hashes: string[] = [];
  for (const { n, hash, body } of assessmentRows(store.db, row.key)) {
    if (n !== hashes.length + 1) return { hashes, problem: `assessment ${hashes.length + 1} is missing` };
    const expected = nextReviewHash(row.id, hashes.at(-1), body);
    if (hash !== expected) return { hashes, problem: `assessment ${n} was altered` };
    hashes.push(hash);
  }
  return { hashes };
}

function checkExpected(
  store: Store,
  row: RunRow,
  reviewHashes: string[],
  expect?: string,
): string | undefined {
  const wanted = expect?.trim().toLowerCase();
  if (wanted === undefined || wanted === row.head || reviewHashes.includes(wanted)) return undefined;
  let hash = chainStart(row.id, "record");
  for (const { type, body, seq } of chainOf(store.db, row.key)) {
    hash = chainNext(hash, type, body);
    if (hash === wanted)
      return `the record has grown since it had the expected hash, from ${seq} entries to ${row.length}`;
  }
  const redactedAt = formerHashes(store, row.id)[wanted];
  if (typeof redactedAt === "number")
    return `the store says that the run had this hash until a secret was redacted on ${new Date(redactedAt).toISOString()}. Only a copy from before can prove that`;
  return `the record's hash is ${row.head}, not the expected ${oneLine(wanted)}`;
}
