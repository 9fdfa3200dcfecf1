import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { ProctorError } from "../../util/error.js";
import { assessmentRows } from "../assessments.js";
import { chainOf } from "../entries.js";
import { blobsOf } from "../references.js";
import { fingerprintsInFiles } from "../run-secrets.js";
import { findRunRow, hasRun, type RunRow } from "../runs.js";
import type { Store } from "../store.js";
import { verifyRun } from "../verify.js";
import { BUNDLE_VERSION, type BundleHeader } from "./format.js";

const PIECE_BYTES = 3 << 18;

/** A run with its snapshots and verdicts as one file. Snapshots are exact, so they are not redacted. */
export function exportBundle(store: Store, run: string): Readable {
  const { id, status } = store.summary(run);
  if (status === "recording") throw new ProctorError(`Run ${id} is still being recorded`);
  const { problem, hash, reviewHash } = verifyRun(store, id);
  if (problem)
    throw new ProctorError(`Run ${id} does not verify, so its bundle would not import: ${problem}`);
  const header: BundleHeader = {
    format: "proctor-bundle",
    version: BUNDLE_VERSION,
    run: id,
    hash,
    reviewHash,
    secrets: fingerprintsInFiles(store, id),
  };
  // An error reaches the reader through the last stream.
  return pipeline(
    Readable.from(inChunks(linesOf(store, findRunRow(store.db, id), header))),
    createGzip(),
    () => {},
  );
}

function* linesOf(store: Store, { id, key }: RunRow, header: BundleHeader): Generator<string> {
  const changed = new ProctorError(
    `Run ${id} was changed or removed during the export, so its bundle is not whole`,
  );
  yield JSON.stringify(header);
  for (const { hash } of blobsOf(store, key)) {
    const bytes = store.blobs.blob(hash);
    if (!bytes) throw changed;
    for (let at = 0; at === 0 || at < bytes.length; at += PIECE_BYTES) {
      yield JSON.stringify({
        piece: bytes.toString("base64", at, at + PIECE_BYTES),
        last: at + PIECE_BYTES >= bytes.length,
      });
    }
  }
  for (const { type, body } of chainOf(store.db, key)) yield `{"entry":"${type}","value":${body}}`;
  // Verdicts that came after the header was written are left out.
  const all = assessmentRows(store.db, key);
  const verdicts = all.slice(0, all.findIndex(({ hash }) => hash === header.reviewHash) + 1);
  const isSame = hasRun(store.db, id) && findRunRow(store.db, id).head === header.hash;
  if (!isSame || verdicts.at(-1)?.hash !== header.reviewHash) throw changed;
  for (const { body } of verdicts) yield `{"assessment":${body}}`;
  yield '{"end":true}';
}

function* inChunks(lines: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < PIECE_BYTES) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
