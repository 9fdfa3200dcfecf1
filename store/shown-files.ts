// Redacts a run's files for display. Snapshots are stored exactly, so all code that shows a file must use
// this.
import { setImmediate } from "node:timers/promises";
import { isCredentialFile } from "../catalog/credential-files.js";
import { blobText, isBinary } from "../trajectory/files.js";
import type { BlobSource, RunReader } from "../trajectory/reader.js";
import { REDACTED, type Redactor, redactorFor } from "../trajectory/redact.js";
import { readFolder } from "../trajectory/tree.js";
import { attempt } from "../util/attempt.js";
import { memoised, once } from "../util/memo.js";
import { pathFromBytes, systemPath } from "../util/paths.js";

const LONGEST_LABEL = 100;

/** As `redactorFor`, and it also knows the secrets in every credential file that the snapshots hold. */
export const fileRedactorFor = (reader: RunReader): Redactor => searchSnapshots(reader).finish();

/** Looks for credential files, a snapshot at each `step`. That returns false when none is left. */
function searchSnapshots(reader: RunReader) {
  const redactor = redactorFor(reader);
  const left = reader.snapshots().values();
  // Snapshots share nearly all their files and folders, so each is read only once. A damaged one hides no other.
  const learnFile = memoised((hash: string) =>
    redactor.learnFile(attempt(() => blobText(reader, hash)) ?? ""),
  );
  const learnFolder: (hash: string) => void = memoised((hash) => {
    for (const [name, node] of readFolder(reader, hash)) {
      if (node.type === "directory") attempt(() => learnFolder(node.hash));
      else if (node.type === "file" && isCredentialFile(name)) learnFile(node.hash);
    }
  });
  function step(): boolean {
    const { done, value } = left.next();
    if (!done) attempt(() => learnFolder(value.tree));
    return !done;
  }
  return {
    step,
    finish(): Redactor {
      while (step());
      return redactor;
    },
  };
}

interface ShownFiles extends BlobSource {
  /** Searches the snapshots in the background, which the first file would otherwise wait for. */
  prepare(): Promise<void>;
}

const shown = new WeakMap<RunReader, ShownFiles>();

/**
 * A run's files without their secrets. Every line keeps its number. A second value in the same place is shown as
 * `[REDACTED 2]`, so that a diff still shows the change.
 */
export function shownFiles(reader: RunReader): ShownFiles {
  const search = once(() => searchSnapshots(reader));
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
    const redactor = search().finish();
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

  async function prepare(): Promise<void> {
    while (search().step()) await setImmediate();
  }

  if (!shown.has(reader)) shown.set(reader, { blob, prepare });
  return shown.get(reader) as ShownFiles;
}
