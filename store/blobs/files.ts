// The contents that lie beside the database, each as `blobs/XX/HASH`, or `HASH.br` if it is compressed.
import { randomUUID } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../util/attempt.js";
import { expand } from "../compression.js";

/** Every blob file gets this modification time, so that any later write to it can be detected. */
const SEALED_AT_SECONDS = 1e9;

const statOf = (file: string) => statSync(file, { throwIfNoEntry: false });

export function blobFiles(storeFolder: string) {
  const plainFile = (hash: string) => join(storeFolder, "blobs", hash.slice(0, 2), hash);
  const fileOf = (hash: string) => plainFile(hash) + (statOf(plainFile(hash)) ? "" : ".br");
  const seal = (hash: string) =>
    attempt(() => utimesSync(fileOf(hash), SEALED_AT_SECONDS, SEALED_AT_SECONDS));

  return {
    seal,
    sizeOf: (hash: string) => statOf(fileOf(hash))?.size ?? 0,
    isSealed: (hash: string) => statOf(fileOf(hash))?.mtimeMs === SEALED_AT_SECONDS * 1000,
    /** Undefined if the file is missing, and empty if it cannot be expanded. */
    read(hash: string): Buffer | undefined {
      const file = fileOf(hash);
      if (!statOf(file)) return undefined;
      return file.endsWith(".br") ? (expand(readFileSync(file)) ?? Buffer.alloc(0)) : readFileSync(file);
    },
    write(hash: string, bytes: Buffer, { isCompressed }: { isCompressed: boolean }): void {
      writeWhole(plainFile(hash) + (isCompressed ? ".br" : ""), bytes);
      if (isCompressed) rmSync(plainFile(hash), { force: true });
      seal(hash);
    },
  };
}

/** Lists the blob files, including partly written ones. */
export function listBlobFiles(storeFolder: string): { file: string; hash: string }[] {
  const folder = join(storeFolder, "blobs");
  if (!statOf(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /^[0-9a-f]{2}\/[0-9a-f]{64}/.test(name))
    .map((name) => ({ file: join(folder, name), hash: basename(name, ".br") }));
}

export const sizeOfBlobFiles = (storeFolder: string) =>
  listBlobFiles(storeFolder).reduce((sum, { file }) => sum + (statOf(file)?.size ?? 0), 0);

function writeWhole(file: string, bytes: Buffer): void {
  const partial = `${file}.${randomUUID()}.partial`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(partial, bytes, { mode: 0o400 });
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}
