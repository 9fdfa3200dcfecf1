// File contents by their SHA-256. All but small ones are stored as parts, which are blobs themselves, so that
// versions of a file share what they have in common. Each part is compressed if that pays.
import { crc32 } from "node:zlib";
import { sha256 } from "../../trajectory/ids.js";
import type { BlobSource } from "../../trajectory/reader.js";
import type { BlobStore } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { ProctorError } from "../../util/error.js";
import { compress, expand } from "../compression.js";
import { type Connection, inTransaction } from "../database.js";
import type { blobs } from "../schema.js";
import { blobFiles } from "./files.js";
import { split } from "./split.js";

// Larger contents go in files. SQLite is faster for small ones, but large ones hold the write lock and bloat
// the WAL.
const LARGEST_INLINE = 1 << 20;
/** Parts have about 12 KiB in the database, and about 100 KiB as files. */
const PART_BITS = { inline: 13, file: 16 };
const SMALLEST_SPLIT = 32 << 10;
/** Below this, setting up the compressor costs more than it is worth. */
const SMALLEST_COMPRESSED = 2 << 10;
/** Folders' listings are read far more often than files, and being half hashes they shrink less. */
const SMALLEST_COMPRESSED_LISTING = 16 << 10;
/** How deep parts can nest: a part of a large file may also be a smaller file, with parts of its own. */
const DEEPEST = 2;
const BATCH_BYTES = 16 << 20;
/** How many blobs `checksumOf` should be given at once, as it has them all in memory. */
export const MOST_CHECKED = 100;
const DAMAGED = Buffer.alloc(0);

type Row = Omit<typeof blobs.$inferSelect, "hash">;
type Joined = { count: number } & Record<"stored" | "parts" | "inFiles", Buffer | null>;
const IN_FILE: Row = { data: null, compressed: null, parts: null };

class DamagedBlob extends ProctorError {
  constructor(hash: string) {
    super(
      `A file's contents are damaged in the store (blob ${hash}). Recording the intact file again mends them`,
    );
  }
}

/** `blob` checks contents against their hash and throws if they differ. `put` replaces a damaged copy. */
export interface StoredBlobs extends BlobStore {
  has(hash: string): boolean;
  /** The blobs that this one is made of. */
  partsOf(hash: string): string[];
  /** The bytes that it takes, without its parts. */
  storedSize(hash: string): number;
  /**
   * A cheap CRC of these blobs' rows, which changes if a stored copy does. Undefined if a part is missing, or
   * if one of their files was modified.
   */
  checksumOf(hashes: string[]): number | undefined;
  /** For many puts, while a run is recording: they are written in a few short transactions, the last by `commit`. */
  batch(): BlobStore & { commit(): void };
}

export function openBlobs(db: Connection, storeFolder: string): StoredBlobs {
  const sqlite = db.$client;
  const select = sqlite.prepare<[string], Row>("select data, compressed, parts from blobs where hash = ?");
  const selectParts = sqlite
    .prepare<[string], Buffer | null>("select parts from blobs where hash = ?")
    .pluck();
  // Fetching rows one by one would take four times as long.
  const selectJoined = sqlite.prepare(`
    select count(*) as count,
      cast(group_concat(coalesce(data, compressed, parts), '') as blob) as stored,
      cast(group_concat(parts, '') as blob) as parts,
      unhex(group_concat(hash, '') filter (where coalesce(data, compressed, parts) is null)) as inFiles
    from json_each(?) cross join blobs on hash = value`);
  const replace = sqlite.prepare("replace into blobs (hash, data, compressed, parts) values (?, ?, ?, ?)");
  const files = blobFiles(storeFolder);

  /** What is stored, unchecked. Undefined if some of it is missing. */
  function read(hash: string, row = select.get(hash), depth = 0): Buffer | undefined {
    if (!row) return undefined;
    if (row.data) return row.data;
    if (row.compressed) return expand(row.compressed) ?? DAMAGED;
    if (!row.parts) return files.read(hash);
    if (depth === DEEPEST) return DAMAGED;
    const parts = hashesIn(row.parts).map((part) => read(part, undefined, depth + 1));
    return parts.every((part) => part !== undefined) ? Buffer.concat(parts) : undefined;
  }

  function blob(hash: string): Buffer | undefined {
    const bytes = read(hash);
    if (!bytes || sha256(bytes) === hash) return bytes;
    attempt(() => forgetStamps(db));
    throw new DamagedBlob(hash);
  }

  function checksumOf(hashes: string[], before = 0, depth = 0): number | undefined {
    const { count, stored, parts, inFiles } = selectJoined.get(JSON.stringify(hashes)) as Joined;
    if (count < hashes.length || depth > DEEPEST || !hashesIn(inFiles).every(files.isSealed))
      return undefined;
    let checksum: number | undefined = stored ? crc32(stored, before) : before;
    const inner = hashesIn(parts);
    for (let at = 0; at < inner.length && checksum !== undefined; at += MOST_CHECKED)
      checksum = checksumOf(inner.slice(at, at + MOST_CHECKED), checksum, depth + 1);
    return checksum;
  }

  function isIntact(hash: string, bytes: Buffer): boolean {
    const row = select.get(hash);
    if (!row || !read(hash, row)?.equals(bytes)) return false;
    if (isInFile(row)) files.seal(hash);
    return true;
  }

  /** Compresses and writes files at once, and leaves the rows to one short transaction. */
  function createWriter() {
    const rows = new Map<string, Row>();
    let rowBytes = 0;
    /** Parts that this writer has stored or checked. */
    const intact = new Set<string>();

    function addWhole(hash: string, bytes: Buffer, inFile: boolean, smallest = SMALLEST_COMPRESSED): void {
      if (rows.has(hash) || isIntact(hash, bytes)) return;
      const smaller = bytes.length < smallest ? bytes : compress(bytes);
      const isCompressed = smaller.length < bytes.length * 0.9;
      const stored = isCompressed ? smaller : bytes;
      if (inFile) files.write(hash, stored, { isCompressed });
      else rowBytes += stored.length;
      rows.set(hash, inFile ? IN_FILE : { ...IN_FILE, [isCompressed ? "compressed" : "data"]: stored });
    }

    function add(hash: string, bytes: Buffer, kind?: "listing"): void {
      const inFile = bytes.length > LARGEST_INLINE;
      const parts = bytes.length < SMALLEST_SPLIT ? [] : split(bytes, PART_BITS[inFile ? "file" : "inline"]);
      if (parts.length < 2) return void addWhole(hash, bytes, inFile, kind && SMALLEST_COMPRESSED_LISTING);
      // What an earlier release stored in one piece stays so.
      if (selectParts.get(hash) === null && isIntact(hash, bytes)) return;
      const hashes = parts.map((part) => {
        const partHash = sha256(part);
        if (!intact.has(partHash)) addWhole(partHash, part, inFile);
        intact.add(partHash);
        return partHash;
      });
      const list = Buffer.from(hashes.join(""), "hex");
      const stored = select.get(hash);
      if (stored?.data || stored?.compressed || !stored?.parts?.equals(list))
        rows.set(hash, { ...IN_FILE, parts: list });
    }

    function commit(): void {
      if (rows.size === 0) return;
      inTransaction(db, () => {
        for (const [hash, { data, compressed, parts }] of rows) replace.run(hash, data, compressed, parts);
      });
      rows.clear();
      rowBytes = 0;
    }

    return {
      commit,
      blob(hash: string) {
        commit();
        return blob(hash);
      },
      put(bytes: Buffer, kind?: "listing"): string {
        const hash = sha256(bytes);
        add(hash, bytes, kind);
        if (rowBytes > BATCH_BYTES) commit();
        return hash;
      },
    };
  }

  return {
    blob,
    has: (hash) => selectParts.get(hash) !== undefined,
    partsOf: (hash) => hashesIn(selectParts.get(hash)),
    storedSize(hash) {
      const row = select.get(hash);
      return (row?.data ?? row?.compressed ?? row?.parts)?.length ?? files.sizeOf(hash);
    },
    checksumOf: (hashes) => checksumOf(hashes),
    put(bytes, kind) {
      const writer = createWriter();
      const hash = writer.put(bytes, kind);
      writer.commit();
      return hash;
    },
    batch: createWriter,
  };
}

const isInFile = ({ data, compressed, parts }: Row) => !data && !compressed && !parts;

const hashesIn = (list?: Buffer | null): string[] => list?.toString("hex").match(/.{1,64}/g) ?? [];

/** A blob's contents; undefined if they are missing or damaged. */
export function intactBlob(source: BlobSource, hash: string): Buffer | undefined {
  try {
    return source.blob(hash);
  } catch (error) {
    if (error instanceof DamagedBlob) return undefined;
    throw error;
  }
}

/**
 * Drops the cached file stamps, so that the next run rereads its workspace and restores damaged or missing
 * blobs.
 */
export function forgetStamps(db: Connection): void {
  db.$client.exec("delete from cache where key like 'stamps:%'");
}
