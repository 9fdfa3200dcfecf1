import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { systemPath } from "../../util/paths.js";

export const LARGEST_KEPT_FILE = 100 << 20;

/** A regular file's bytes, or undefined if it is something else or larger than `limit`. Never blocks on a FIFO. */
export function readRegularFile(path: string, limit = LARGEST_KEPT_FILE): Buffer | undefined {
  const fd = openSync(systemPath(path), constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = fstatSync(fd);
    return stats.isFile() && stats.size <= limit ? readFileSync(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}
