// Tells a run that is being recorded from one whose recorder was killed.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../util/attempt.js";
import { holdLock, mayBeLocked } from "../util/file-lock.js";
import { pidScope, processExists } from "../util/temporary.js";

const LOCKS = "recorders";

interface RecorderIdentity {
  /** The pid namespace or machine in which `pid` is valid (see `pidScope`). */
  place: string;
  pid: number;
  /** The boot id and start time of the process, on Linux, to detect a reused pid. */
  birth?: string;
  /** A file that the recorder keeps locked. */
  lock?: string;
}

export interface RecorderMark {
  /** What a run's row keeps of its recorder. */
  identity: string;
  release(): void;
}

function birthOf(pid: number): string | undefined {
  return attempt(() => {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
    return state === "Z" ? "dead" : `${boot} ${fields[18]}`;
  });
}

/** Marks this process as a recorder of the store. */
export function markRecorder(storeFolder: string): RecorderMark {
  const lock = randomUUID();
  const file = join(storeFolder, LOCKS, lock);
  mkdirSync(join(storeFolder, LOCKS), { recursive: true, mode: 0o700 });
  const release = holdLock(file);
  const identity: RecorderIdentity = {
    place: pidScope(),
    pid: process.pid,
    birth: birthOf(process.pid),
    lock,
  };
  return { identity: JSON.stringify(identity), release };
}

/** False only when the recorder is known to be gone. */
export function mayBeRecording(storeFolder: string, recorder: string | null): boolean {
  if (recorder === null) return false;
  const { place, pid, birth, lock }: RecorderIdentity = JSON.parse(recorder);
  const isLocked = () => !lock || mayBeLocked(join(storeFolder, LOCKS, basename(lock)));
  if (place !== pidScope()) return isLocked();
  if (birth) return birthOf(pid) === birth;
  // On macOS we have no start time and pids are soon reused, so check the lock too.
  return processExists(pid) && isLocked();
}

/**
 * Deletes dead recorders' lock files. Call it in a transaction, since a recorder creates and locks its file
 * in one.
 */
export function removeStaleLocks(storeFolder: string): void {
  for (const name of attempt(() => readdirSync(join(storeFolder, LOCKS))) ?? []) {
    const file = join(storeFolder, LOCKS, name);
    if (!mayBeLocked(file)) rmSync(file, { force: true });
  }
}
