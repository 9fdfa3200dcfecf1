// Redacts a run's files for display. Snapshots are stored exactly, so all code that shows a file must use
// this.
import { isCredentialFile } from "../catalog/credential-files.js";
import { isBinary, textOf } from "../trajectory/files.js";
import type { BlobSource, RunReader } from "../trajectory/reader.js";
import { REDACTED, type Redactor, redactorFor } from "../trajectory/redact.js";
import { diffTrees, EMPTY_TREE } from "../trajectory/tree.js";
import { attempt } from "../util/attempt.js";
import { pathFromBytes, systemPath } from "../util/paths.js";

const LONGEST_LABEL = 100;

/** As `redactorFor`, and it also knows the secrets in every credential file that the snapshots hold. */
export function fileRedactorFor(reader: RunReader): Redactor {
  const redactor = redactorFor(reader);
  let previous = EMPTY_TREE;
  for (const { tree } of reader.snapshots()) {
    // A damaged snapshot must not keep the others from being shown.
    attempt(() => {
      for (const { path, after } of diffTrees(reader, previous, tree))
        if (isCredentialFile(path)) redactor.learnFile(textOf(reader, after) ?? "");
      previous = tree;
    });
  }
  return redactor;
}

const shown = new WeakMap<RunReader, BlobSource>();

/**
 * A run's files without their secrets. Every line keeps its number. A second value in the same place is shown as
 * `[REDACTED 2]`, so that a diff still shows the change.
 */
export function shownFiles(reader: RunReader): BlobSource {
  let redactor: Redactor | undefined;
  const valuesByLabel = new Map<string, Map<string, number>>();

  function markFor(label: string, secret: string): string {
    const values = valuesByLabel.get(label) ?? new Map<string, number>();
    const number = values.get(secret) ?? values.size + 1;
    valuesByLabel.set(label, values.set(secret, number));
    return number === 1 ? REDACTED : REDACTED.replace("]", ` ${number}]`);
  }

  function blob(hash: string): Buffer | undefined {
    const bytes = reader.blob(hash);
    if (!bytes || isBinary(bytes)) return bytes;
    const exact = pathFromBytes(bytes);
    const text = exact.replace(/\p{Cs}/gu, "\ufffd");
    redactor ??= fileRedactorFor(reader);
    // This also learns each labelled value, which may stand elsewhere in the file with no label.
    if (redactor.text(text) === text) return bytes;
    let [output, at] = ["", 0];
    for (const [start, end] of redactor.spans(text)) {
      const label = text.slice(Math.max(at, start - LONGEST_LABEL), start).replace(/^.*\n/s, "");
      const secret = text.slice(start, end);
      output += exact.slice(at, start) + markFor(label, secret) + secret.replace(/[^\n]+/g, "");
      at = end;
    }
    return Buffer.from(systemPath(output + exact.slice(at)));
  }

  if (!shown.has(reader)) shown.set(reader, { blob });
  return shown.get(reader) as BlobSource;
}
