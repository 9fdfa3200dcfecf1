// Temporary folders. Each names the process that made it, so that one left by a killed command can be removed.
import { createHash, randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { attempt } from "./attempt.js";
import { codeOf } from "./error.js";
import { holdLock, mayBeLocked } from "./file-lock.js";

const FIRST_PID_NAMESPACE = "pid:[4026531836]";
const pidNamespace = () => attempt(() => readlinkSync("/proc/self/ns/pid"));

/** A pid means something only on one host and in one pid namespace. */
export const pidScope = () => `${hostname()} ${pidNamespace() ?? ""}`;

// A short hash of `pidScope`. Socket paths in these folders have a length limit.
const scopeTag = () => createHash("sha256").update(pidScope()).digest("hex").slice(0, 5);
const swept = new Set<string>();
/** What frees each folder's lock. */
const locks = new Map<string, () => void>();
const LOCK = ".lock";
const FOLDERS_LOCK = /-[\da-f]{5}[\da-z]{1,5}-[\da-zA-Z]{6}\.lock$/;

export function processExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Makes a private folder and returns its real path. `prefix` is like `proctor-copy-`. */
export function makeTemporaryFolder(prefix: string, parent = tmpdir()): string {
  if (!swept.has(parent)) removeAbandonedFolders(parent);
  swept.add(parent);
  const folder = realpathSync(
    mkdtempSync(join(parent, `${prefix}${scopeTag()}${process.pid.toString(36)}-`)),
  );
  if ((pidNamespace() ?? FIRST_PID_NAMESPACE) !== FIRST_PID_NAMESPACE) attempt(() => lockFolder(folder));
  return folder;
}

/** Holds a lock beside the folder to show that it is in use. Others cannot check a pid inside a container. */
function lockFolder(folder: string): void {
  // Take the lock first and then move it into place, so that no one sees it unlocked.
  const inside = join(folder, LOCK);
  try {
    locks.set(folder, holdLock(inside));
    renameSync(inside, folder + LOCK);
  } finally {
    rmSync(inside, { force: true });
  }
}

/** Removes this user's temporary folders whose process is gone, also from the folders that attempts share. */
export function removeAbandonedFolders(parent = tmpdir()): void {
  const madeHere = new RegExp(`-${scopeTag()}([\\da-z]{1,5})-[\\da-zA-Z]{6}$`);
  const isShared = (name: string) => new RegExp(`^proctor-[a-z]+-${process.getuid?.()}$`).test(name);
  const inShared = isShared(basename(parent));
  for (const name of attempt(() => readdirSync(parent)) ?? []) {
    if (!inShared && !name.startsWith("proctor-")) continue;
    const path = join(parent, name);
    const pid = madeHere.exec(name)?.[1];
    // Another command may be removing it too.
    attempt(() => {
      const isLock = FOLDERS_LOCK.test(name);
      if (pid ? processExists(Number.parseInt(pid, 36)) : !isLock && !isShared(name)) return;
      const stats = lstatSync(path);
      if (stats.uid !== process.getuid?.()) return;
      if (isLock) {
        const folder = path.slice(0, -LOCK.length);
        // A folder from this pid namespace is removed by its pid, along with its lock, so skip it here.
        const goesByPid = madeHere.test(folder) && existsSync(folder);
        if (stats.isFile() && !goesByPid && !mayBeLocked(path)) removeFolder(folder);
      } else if (stats.isDirectory()) (pid ? removeFolder : removeAbandonedFolders)(path);
    });
  }
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    flatten(folder);
    rmSync(folder, { recursive: true, force: true });
  }
  locks.get(folder)?.();
  locks.delete(folder);
  if (FOLDERS_LOCK.test(folder + LOCK)) rmSync(folder + LOCK, { force: true });
}

/**
 * Makes every subfolder accessible and moves it to the top, so that a tree too deep for a path can be
 * removed.
 */
function flatten(root: string): void {
  chmodSync(root, 0o700);
  const folders = [root];
  for (const folder of folders) {
    for (const name of readdirSync(folder, "buffer")) {
      const path = Buffer.concat([Buffer.from(`${folder}/`), name]);
      if (!lstatSync(path).isDirectory()) continue;
      const moved = join(root, randomUUID());
      chmodSync(path, 0o700);
      renameSync(path, moved);
      folders.push(moved);
    }
  }
}
