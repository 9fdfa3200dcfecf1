// File locks, held through an empty SQLite database because Node has none. The kernel releases one when its
// process dies, and other containers can see that.
import { existsSync, rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { codeOf } from "./error.js";

/** Makes the file and locks it. Returns what unlocks and removes it. */
export function holdLock(file: string): () => void {
  const holder = new Sqlite(file).exec("pragma journal_mode = memory; begin exclusive");
  return () => {
    holder.close();
    rmSync(file, { force: true });
  };
}

export function mayBeLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  let probe: Sqlite.Database | undefined;
  try {
    probe = new Sqlite(file, { readonly: true, timeout: 0 });
    probe.pragma("schema_version");
    return false;
  } catch (error) {
    return codeOf(error) === "SQLITE_BUSY" || existsSync(file);
  } finally {
    probe?.close();
  }
}
