import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Fields } from "../../util/json.js";
import { relativeTo } from "../../util/paths.js";
import { bytesOf, linesOf } from "./lines.js";
import { recordsOf } from "./records.js";

/** The files of one import. */
export interface LogFolder {
  /** The folder's real path. No log may refer to a file outside it. Absent for standard input. */
  root?: string;
  /** The files that were read as part of another log's run: each real path, with that log's name. */
  parts: Map<string, string>;
}

export interface Log {
  /** The name shown in messages. */
  name: string;
  path: string;
  folder: LogFolder;
  /** Its first bytes. */
  head: Buffer;
  /** The line at which the file breaks off, once `records` has reached it. */
  cutOffAt?: number;
  /** The file's lines, in batches. */
  lines(): AsyncGenerator<string[]>;
  records(): AsyncGenerator<Fields>;
  /** The file at a path relative to this one, if it exists inside the import's folder. */
  neighbour(path: string): Log | undefined;
  /** The file names in a folder, whose path is relative as for `neighbour`. */
  namesIn(path: string): string[];
  /** Notes that another file belongs to this one's run, so that it is not imported again alone. */
  claim(part: Log): void;
}

const HEAD_BYTES = 512;

export function openLog(path: string, name = path, folder: LogFolder = { parts: new Map() }): Log {
  function confined(relative: string): string | undefined {
    try {
      const real = realpathSync(resolve(dirname(path), relative));
      return folder.root !== undefined && relativeTo(folder.root, real) !== undefined ? real : undefined;
    } catch {
      return undefined;
    }
  }

  const log: Log = {
    name,
    path,
    folder,
    head: headOf(path),
    lines: () => linesOf(bytesOf(path, log.head, name), name),
    records: () =>
      recordsOf(log.lines(), name, (line) => {
        log.cutOffAt = line;
      }),
    neighbour(relative) {
      const real = confined(relative);
      return real && statSync(real).isFile() ? openLog(real, real, folder) : undefined;
    },
    namesIn(relative) {
      const real = confined(relative);
      return real && statSync(real).isDirectory() ? readdirSync(real).sort() : [];
    },
    claim: (part) => void folder.parts.set(part.path, name),
  };
  return log;
}

export async function firstRecord(log: Log): Promise<Fields | undefined> {
  for await (const record of log.records()) return record;
  return undefined;
}

export async function allRecords<Item>(records: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const record of records) all.push(record);
  return all;
}

function headOf(path: string): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}
