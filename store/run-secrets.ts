// The secrets of a run's files. Snapshots are exact, so what leaves the store has to be redacted on its way out.
import { inArray, sql } from "drizzle-orm";
import { holdsCredentials, isCredentialFile } from "../catalog/credential-files.js";
import { blobText } from "../trajectory/files.js";
import { findSecrets, type Redactor } from "../trajectory/redact.js";
import { createKnownSecrets, type Fingerprints } from "../trajectory/redaction/known.js";
import type { Run } from "../trajectory/run.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import { attempt } from "../util/attempt.js";
import { chainOf } from "./entries.js";
import { blobsOf } from "./references.js";
import { findRunRow, runOf } from "./runs.js";
import { cache } from "./schema.js";
import type { Store } from "./store.js";

// The cache key of a run's fingerprints. They stay out of the record, which gets shared, because guesses at a
// secret can be tested against them.
const keyOf = (run: string) => `secrets:${run}`;
const IN_WORKSPACE = "secrets-in:";
const MOST_IN_WORKSPACE = 1000;

/** What the runs of a workspace have learned, newest first. */
export function fingerprintsInWorkspace(store: Store, workspace: string): Fingerprints | undefined {
  const text = store.cache.get(IN_WORKSPACE + workspace);
  return text === undefined ? undefined : JSON.parse(text);
}

export function fingerprintsOf(store: Store, run: string): Fingerprints | undefined {
  const text = store.cache.get(keyOf(run));
  return text === undefined ? undefined : JSON.parse(text);
}

/** The fingerprints of several runs as one set. */
export function joinFingerprints(all: Fingerprints[]): Fingerprints | undefined {
  if (all.length < 2) return all[0];
  const [salt = "", ...otherSalts] = new Set(all.flatMap((each) => [each.salt, ...(each.otherSalts ?? [])]));
  const byHash = new Map(all.flatMap(({ secrets }) => secrets).map((secret) => [secret[2], secret]));
  return { salt, otherSalts, secrets: [...byHash.values()] };
}

/** A run may use, with no label, a secret from earlier in its conversation or from another run in its workspace. */
export function fingerprintsAround(store: Store, run: Pick<Run, "id" | "continues" | "workspace">) {
  const ids = new Set([run.id]);
  for (let id = run.continues; id !== undefined && !ids.has(id); ) {
    const earlier: string = id;
    ids.add(earlier);
    id = attempt(() => runOf(store.db, findRunRow(store.db, earlier)).continues);
  }
  const own = [...ids].flatMap((id) => fingerprintsOf(store, id) ?? []);
  return joinFingerprints(own.concat(fingerprintsInWorkspace(store, run.workspace) ?? []));
}

export function keepFingerprints(store: Store, run: string, fingerprints: Fingerprints | undefined): void {
  if (!fingerprints?.secrets.length) return;
  store.transaction(() => {
    store.cache.set(keyOf(run), JSON.stringify(fingerprints));
    const row = findRunRow(store.db, run);
    // A bundle must not be able to hide text in other runs.
    if (row.importedFrom || fingerprints.salt !== store.cache.get("salt")) return;
    const { workspace } = runOf(store.db, row);
    const all = joinFingerprints([fingerprints].concat(fingerprintsInWorkspace(store, workspace) ?? []));
    const secrets = all?.secrets.slice(0, MOST_IN_WORKSPACE);
    store.cache.set(IN_WORKSPACE + workspace, JSON.stringify({ salt: fingerprints.salt, secrets }));
  });
}

/**
 * The hashes that a run had before a redaction, each with its time. They explain a mismatch but are not
 * proof.
 */
export function formerHashes(store: Store, run: string): Record<string, number> {
  return JSON.parse(store.cache.get(`redacted:${run}`) ?? "{}");
}

export function keepFormerHashes(store: Store, run: string, hashes: string[]): void {
  const added = Object.fromEntries(hashes.map((hash) => [hash, Date.now()]));
  store.cache.set(`redacted:${run}`, JSON.stringify({ ...added, ...formerHashes(store, run) }));
}

/** A workspace's fingerprints go with its last run. */
export function forgetUnusedWorkspaces(store: Store): void {
  store.db.run(
    sql`delete from cache where key glob ${`${IN_WORKSPACE}*`}
      and key not in (select ${IN_WORKSPACE} || ifnull(info ->> '$.workspace', '') from runs)`,
  );
}

export function forgetFingerprints(store: Store, run: string): void {
  store.db
    .delete(cache)
    .where(inArray(cache.key, [keyOf(run), `redacted:${run}`]))
    .run();
}

/**
 * Learns secrets from the results of calls that read credential files, since an imported log has no files.
 */
export function learnFromLog(redactor: Redactor, { events, results }: Trajectory): void {
  const readers = new Set(
    events.flatMap((event) =>
      event.kind === "read" && holdsCredentials(event.path) ? [event.toolCall] : [],
    ),
  );
  for (const { toolCall, text } of results)
    if (readers.has(toolCall)) redactor.learnFile(text, { mixed: true });
}

function* textsOf(store: Store, run: string) {
  for (const reference of blobsOf(store, findRunRow(store.db, run).key))
    yield { ...reference, text: blobText(store.blobs, reference.hash) ?? "" };
}

/**
 * The fingerprints of only those secrets that the run holds in clear text, so that a bundle reveals nothing
 * more.
 */
export function fingerprintsInFiles(store: Store, run: string): Fingerprints | undefined {
  const known = createKnownSecrets(store.reader(run).fingerprints?.());
  if (known.size === 0) return undefined;
  for (const { text } of textsOf(store, run)) known.find(text);
  for (const { body } of chainOf(store.db, findRunRow(store.db, run).key)) known.find(body);
  const found = known.fingerprints({ onlyFound: true });
  return found.secrets.length > 0 ? found : undefined;
}

/**
 * The files of a run that hold a secret that the redactor knows, and those that only seem to hold one, as phrases
 * such as ".env in snapshot 0".
 */
export function filesWithSecrets(store: Store, run: string, redactor: Redactor) {
  const found = { known: [] as string[], suspected: [] as string[] };
  for (const { path, usedBy, text } of textsOf(store, run)) {
    if (redactor.holdsKnown(text)) found.known.push(usedBy);
    else if (isCredentialFile(path) || findSecrets(text).length > 0) found.suspected.push(usedBy);
  }
  return found;
}
