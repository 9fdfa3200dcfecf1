import { basename } from "node:path";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { type Entry, type EntryType, entrySchemas } from "../../trajectory/entry.js";
import type { BlobSource } from "../../trajectory/reader.js";
import { runSchema } from "../../trajectory/run.js";
import { treeNodeSchema } from "../../trajectory/snapshot.js";
import { readFolder } from "../../trajectory/tree.js";
import { type AssessmentType, assessmentSchemas } from "../../trajectory/verdict.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { type Assessment, appendAssessment, assessmentRows, nextReviewHash } from "../assessments.js";
import { canonicalJson } from "../chain.js";
import { keepReserve } from "../disk-space.js";
import { keepFingerprints } from "../run-secrets.js";
import { findRunRow } from "../runs.js";
import { runs } from "../schema.js";
import type { Store } from "../store.js";
import { verifyRun } from "../verify.js";
import { insertRun } from "../writer.js";
import {
  BUNDLE_START,
  BUNDLE_VERSION,
  type BundledAssessment,
  type BundleHeader,
  type BundleLine,
  headerSchema,
  lineSchema,
} from "./format.js";

const DEEPEST = 1000;
const MOST_PATHS = 10_000_000;

const LARGEST_BLOB = 256 << 20;
const BATCH = 2000;

/** Whether a file, already decompressed, starts as a bundle does. */
export function isBundle(start: string): boolean {
  return start.startsWith(BUNDLE_START);
}

/**
 * Imports a bundle's decompressed lines whole or not at all, and returns the run's id. If the store has the
 * run already, only verdicts and decisions that are new to it are added.
 */
export function importBundle(store: Store, lines: Iterable<string>, file: string): string {
  let number = 0;
  keepReserve(store.folder);
  try {
    return store.transaction(() => {
      let loader: ReturnType<typeof createLoader> | undefined;
      for (const line of lines) {
        number++;
        if (line.trim() === "") continue;
        if (!loader) loader = createLoader(store, readHeader(line), basename(file));
        else if (loader.take(lineSchema.parse(JSON.parse(line)))) return loader.finish();
      }
      throw new Error("the bundle is cut off");
    });
  } catch (cause) {
    const [issue] = cause instanceof z.ZodError ? cause.issues : [];
    const reason = issue
      ? `${issue.path.join(".") || "the line"} is not valid: ${issue.message}`
      : messageOf(cause);
    throw new ProctorError(`${file}:${number}: ${reason}`, { cause });
  }
}

function readHeader(line: string): BundleHeader {
  const header = JSON.parse(line);
  if (header.version > BUNDLE_VERSION) {
    throw new Error(
      `a newer Proctor wrote this bundle (format ${header.version}; this one reads up to ${BUNDLE_VERSION})`,
    );
  }
  return headerSchema.parse(header);
}

function createLoader(
  store: Store,
  { run: id, hash, reviewHash, secrets }: BundleHeader,
  importedFrom: string,
) {
  const known = store.db.select().from(runs).where(eq(runs.id, id)).get();
  if (known && known.head !== hash) throw new Error(`the store has a different record under the id ${id}`);
  if (!known) insertRun(store.db, { id, importedFrom });
  if (!known) keepFingerprints(store, id, secrets);
  const row = findRunRow(store.db, id);
  const said = new Set(assessmentRows(store.db, row.key).map(({ body }) => body));
  const entries: Entry[] = [];
  const pieces: Buffer[] = [];
  let reviewHead: string | undefined;

  function takePiece(piece: string, last: boolean): void {
    pieces.push(Buffer.from(piece, "base64"));
    if (pieces.reduce((sum, { length }) => sum + length, 0) > LARGEST_BLOB)
      throw new Error(`a file is larger than ${LARGEST_BLOB >> 20} MiB`);
    if (last) store.blobs.put(Buffer.concat(pieces.splice(0)));
  }

  // Values are checked but stored as they came: parsing would drop fields that the hash covers.
  function takeEntry(type: string, value: unknown): void {
    if (!Object.hasOwn(entrySchemas, type)) throw new Error(`"${type}" is not a kind of entry`);
    entrySchemas[type as EntryType].parse(value);
    if (!known && entries.push({ type, value } as Entry) >= BATCH) store.append(id, entries.splice(0));
  }

  function takeAssessment({ type, time, record, value }: BundledAssessment): void {
    if (!Object.hasOwn(assessmentSchemas, type)) throw new Error(`"${type}" is not a kind of assessment`);
    assessmentSchemas[type as AssessmentType].parse(value);
    const assessment = { type, time, record, value } as Assessment;
    const body = canonicalJson(assessment);
    reviewHead = nextReviewHash(id, reviewHead, body);
    if (!said.has(body)) appendAssessment(store.db, row, { ...assessment, importedFrom });
  }

  return {
    /** Returns true at the end mark. */
    take(line: BundleLine): boolean {
      if ("entry" in line) takeEntry(line.entry, line.value);
      else if ("piece" in line) takePiece(line.piece, line.last);
      else if ("assessment" in line) takeAssessment(line.assessment);
      return "end" in line;
    },
    finish(): string {
      if (store.append(id, entries) !== hash)
        throw new Error("the record does not match the bundle's hash, so it was altered");
      if (reviewHead !== reviewHash)
        throw new Error("the verdicts do not match the bundle's hash, so they were altered");
      const reader = store.reader(id);
      if (runSchema.parse(reader.run).id !== id)
        throw new Error("the record is of another run than the header says");
      checkTrees(
        store.blobs,
        reader.snapshots().map(({ tree }) => tree),
      );
      const { problem } = verifyRun(store, id);
      if (problem) throw new Error(problem);
      return id;
    },
  };
}

/** Refuses malformed trees, and trees that reuse folders to expand to a huge size, like a zip bomb. */
function checkTrees(blobs: BlobSource, trees: string[]): void {
  const sizes = new Map<string, number>();

  function sizeOf(hash: string, depth: number): number {
    if (depth > DEEPEST) throw new Error(`a snapshot's folders nest deeper than ${DEEPEST}`);
    let size = sizes.get(hash);
    if (size !== undefined) return size;
    size = 0;
    for (const node of z.array(treeNodeSchema).parse([...readFolder(blobs, hash).values()])) {
      size += 1 + (node.type === "directory" ? sizeOf(node.hash, depth + 1) : 0);
    }
    if (size > MOST_PATHS)
      throw new Error(`a snapshot holds more than ${MOST_PATHS.toLocaleString("en-US")} paths`);
    sizes.set(hash, size);
    return size;
  }

  for (const tree of trees) sizeOf(tree, 0);
}
