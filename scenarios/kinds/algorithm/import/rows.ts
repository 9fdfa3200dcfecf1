import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { decompress } from "fzstd";
import type { Compressors } from "hyparquet";
import { bytesOf, linesOf } from "../../../../formats/source/lines.js";
import { type Log, openLog } from "../../../../formats/source/log.js";
import { inNaturalOrder } from "../../../../util/collections.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { isFolder } from "../../../files.js";

const compressors: Compressors = {
  GZIP: (packed) => gunzipSync(packed),
  BROTLI: (packed) => brotliDecompressSync(packed),
  ZSTD: (packed, length) => decompress(packed, new Uint8Array(length)),
};

export const PARQUET_MAGIC = "PAR1";

export interface Row {
  where: string;
  /** Throws if the row is damaged. */
  read(): unknown;
}

/** The Parquet files of a download from Hugging Face. */
export function shardsIn(folder: string): string[] {
  if (!isFolder(folder)) return [];
  return [folder, join(folder, "data")]
    .filter(isFolder)
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
    .filter((path) => path.endsWith(".parquet"))
    .sort(inNaturalOrder);
}

/** The rows of JSON Lines, of a JSON document, of a Parquet file or of a folder of those, a few in memory at once. */
export async function* rowsOf(path: string): AsyncGenerator<Row> {
  for (const file of statSync(path).isDirectory() ? shardsIn(path) : [path]) {
    const log = openLog(file);
    if (file !== path || log.head.toString("latin1").startsWith(PARQUET_MAGIC)) yield* fromParquet(file);
    else yield* fromJson(log);
  }
}

async function* fromParquet(file: string): AsyncGenerator<Row> {
  let number = 0;
  try {
    for await (const row of parquetRows(file)) yield { where: `${file}, row ${++number}`, read: () => row };
  } catch (cause) {
    throw new ProctorError(`${file} cannot be read as Parquet from row ${number + 1}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function* fromJson(log: Log): AsyncGenerator<Row> {
  let [number, isJsonLines] = [0, false];
  // Line by line where that is possible, so that one damaged line costs only itself.
  for await (const lines of linesOf(bytesOf(log.path, log.head, log.name), log.name)) {
    for (const line of lines) {
      number++;
      const text = line.trim();
      if (!text) continue;
      isJsonLines ||= text.startsWith("{") && text.endsWith("}");
      if (!isJsonLines) return yield* fromDocument(log);
      yield { where: `${log.name}:${number}`, read: () => JSON.parse(text) };
    }
  }
}

async function* fromDocument(log: Log): AsyncGenerator<Row> {
  let number = 0;
  for await (const row of log.records()) yield { where: `${log.name}, case ${++number}`, read: () => row };
  if (log.cutOffAt) throw new ProctorError(`${log.name}:${log.cutOffAt}: the file breaks off here`);
}

/** Rows, one row group in memory at a time. Strings stay bytes: a group of test data can outgrow Node's heap. */
async function* parquetRows(path: string): AsyncGenerator<unknown> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import("hyparquet");
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const parsers = { stringFromBytes: (bytes: Uint8Array) => bytes };
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    yield* await parquetReadObjects({ file, metadata, rowStart, rowEnd, compressors, parsers, utf8: false });
    rowStart = rowEnd;
  }
}
