// Deleting from SQLite needs free space first. These helpers let `rm` and `gc` work on a full disk.
import { randomBytes } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../util/error.js";
import { type Database, inTransaction } from "./database.js";

export const RESERVE_BYTES = 512 << 10;
const LARGEST_STEP = 1 << 16;

const reserveIn = (folder: string) => join(folder, "reserve");

/** Sets a little space aside, if there is any. The bytes are random, because a file system may compress. */
export function keepReserve(storeFolder: string): void {
  const file = reserveIn(storeFolder);
  try {
    if (!existsSync(file)) writeFileSync(file, randomBytes(RESERVE_BYTES), { mode: 0o600 });
  } catch {
    releaseReserve(storeFolder);
  }
}

export function releaseReserve(storeFolder: string): void {
  rmSync(reserveIn(storeFolder), { force: true });
}

export function isDiskFull(error: unknown): boolean {
  return /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)$/.test(codeOf(error) ?? "");
}

export function emptyLog(db: Database): void {
  db.$client.pragma("wal_checkpoint(truncate)");
}

/**
 * Repeats `step`, each time in a transaction, until it returns false. `most` is how many rows or pages it may
 * change, and shrinks until the write-ahead log fits on the disk.
 */
export function inSteps(db: Database, step: (most: number) => boolean): void {
  for (let most = LARGEST_STEP; ; ) {
    try {
      if (!inTransaction(db, () => step(most))) return;
      if (most < LARGEST_STEP) emptyLog(db);
    } catch (error) {
      if (!isDiskFull(error) || most === 1) throw error;
      most /= 4;
      emptyLog(db);
    }
  }
}

/** Gives the database's unused pages back to the disk. */
export function shrink(db: Database): void {
  const sqlite = db.$client;
  const freePages = () => sqlite.pragma("freelist_count", { simple: true }) as number;
  try {
    // Rewriting the file also wipes what was deleted, but needs room for a copy.
    sqlite.exec("pragma auto_vacuum = incremental; vacuum");
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    emptyLog(db);
    inSteps(db, (most) => {
      const before = freePages();
      sqlite.exec(`pragma incremental_vacuum(${most})`);
      return freePages() < before;
    });
  }
  emptyLog(db);
}
