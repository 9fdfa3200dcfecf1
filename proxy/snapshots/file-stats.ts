// What a scan needs to know of a file. Scanning a workspace that has not changed is little more than this.
import { lstatSync, type Stats } from "node:fs";
import { systemPath } from "../../util/paths.js";

export type FileStats = Pick<Stats, "mode" | "nlink" | "ino" | "size" | "mtimeMs" | "ctimeMs">;

/** The fields of libuv's `uv_stat_t`, in Node's order. */
type Fields = Record<1 | 2 | 7 | 8 | 12 | 13 | 14 | 15, number>;
type Lstat = (
  path: string | Buffer,
  bigint: false,
  request: undefined,
  mustExist: false,
) => Fields | undefined;

/**
 * Node 20's `lstatSync` makes four dates for each file, which doubles the time of a scan, so the function under it
 * is called instead. That release line is closed, and later ones make the dates only on demand.
 */
const binding = process.versions.node.startsWith("20.")
  ? (process as unknown as { binding(name: "fs"): { lstat: Lstat } }).binding("fs")
  : undefined;

/** Undefined if nothing is there. A link is not followed. */
export function statsOf(path: string): FileStats | undefined {
  if (!binding) return lstatSync(systemPath(path), { throwIfNoEntry: false });
  const fields = binding.lstat(systemPath(path), false, undefined, false);
  return (
    fields && {
      mode: fields[1],
      nlink: fields[2],
      ino: fields[7],
      size: fields[8],
      mtimeMs: fields[12] * 1e3 + fields[13] / 1e6,
      ctimeMs: fields[14] * 1e3 + fields[15] / 1e6,
    }
  );
}
