import yauzl, { type Entry, type ZipFile } from "yauzl";
import { messageOf, ProctorError } from "../../util/error.js";
import type { Fields } from "../../util/json.js";
import { checkExpansion, inMebibytes, LIMITS } from "./limits.js";
import { fromZstandard, linesOf } from "./lines.js";
import { recordsOf } from "./records.js";

/** A ZIP file's JSON members. Nothing is extracted to disk, so a name such as `../x` is harmless. */
export interface Archive {
  names: string[];
  read(member: string): Promise<Fields | undefined>;
  close(): void;
}

const ZSTANDARD = 93;

export async function openArchive(path: string, name: string): Promise<Archive> {
  const damaged = (cause: unknown) =>
    cause instanceof ProctorError
      ? cause
      : new ProctorError(`${name}: the ZIP archive is damaged (${messageOf(cause)})`, { cause });
  // A member that was written again replaces the earlier one.
  const entries = new Map<string, Entry>();
  let zip: ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(path, { autoClose: false });
    let total = 0;
    for await (const entry of zip.eachEntry()) {
      total += entry.uncompressedSize;
      checkSize(entry, name);
      checkExpansion(name, zip.fileSize, total, { ratio: ratioFor(entry) });
      entries.set(entry.fileName, entry);
    }
  } catch (cause) {
    zip?.close();
    throw damaged(cause);
  }
  const opened = zip;
  return {
    names: [...entries.keys()],
    close: () => opened.close(),
    async read(member) {
      const entry = entries.get(member);
      if (!entry) return undefined;
      const where = `${name} (${member})`;
      try {
        for await (const record of recordsOf(linesOf(unpack(opened, entry), where), where, () => {}))
          return record;
        return undefined;
      } catch (cause) {
        throw damaged(cause);
      }
    },
  };
}

function ratioFor(entry: Entry): number {
  return entry.compressionMethod === ZSTANDARD ? LIMITS.zstandardExpansion : LIMITS.expansion;
}

function checkSize(entry: Entry, name: string): void {
  const where = `${name} (${entry.fileName})`;
  if (entry.uncompressedSize > LIMITS.recordBytes) {
    throw new ProctorError(`${where}: it is larger than ${inMebibytes(LIMITS.recordBytes)}, the limit`);
  }
  checkExpansion(where, entry.compressedSize, entry.uncompressedSize, { ratio: ratioFor(entry) });
}

async function* unpack(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.compressionMethod !== ZSTANDARD) return yield* await zip.openReadStreamPromise(entry);
  yield* fromZstandard(await zip.openReadStreamPromise(entry, { decodeFileData: false }), (size) => {
    if (size > entry.uncompressedSize) throw new Error(`${entry.fileName} is larger than it says`);
  });
}
