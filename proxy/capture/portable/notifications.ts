import { mkdirSync, rmSync, watch as watchNatively, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { attempt } from "../../../util/attempt.js";
import { relativeTo } from "../../../util/paths.js";
import { createFolderWatcher, type FolderWatcher } from "../../snapshots/watcher.js";
import { UNWATCHED_FOLDERS } from "./file-index.js";

/** chokidar examines every file at once as it starts, which takes about 5 kB of memory for each. */
const MOST_FILES_FOR_CHOKIDAR = 20_000;
/**
 * With more changed paths than this, assume some were missed: the system silently drops unread notifications.
 */
const MOST_TRUSTED_PATHS = 4000;

/** Names the paths under `root` that may have changed. A large workspace gets a bare watch on each folder. */
export async function listenForChanges(root: string, files: number): Promise<FolderWatcher> {
  if (process.platform === "darwin") return watchWholeTree(root);
  if (files > MOST_FILES_FOR_CHOKIDAR) return createFolderWatcher(root);

  const changed = new Set<string>();
  let failed = false;
  const notice = (path: string) => changed.add(relativeTo(root, path) ?? "");
  const { watch } = await import("chokidar");
  const watcher = watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    // A folder's watch tells of the files in it, so they need none of their own.
    ignored: (path, stats) =>
      stats?.isDirectory() === false || (path !== root && UNWATCHED_FOLDERS.has(basename(path))),
  })
    .on("addDir", notice)
    .on("raw", (_kind, name, details) => {
      notice(join((details as { watchedPath?: string }).watchedPath ?? root, name ?? ""));
    })
    .on("error", () => {
      failed = true;
    });
  await new Promise<void>((resolve) => watcher.on("ready", resolve));

  return {
    // chokidar finds new folders by itself.
    add() {},
    take() {
      const paths = failed || changed.size > MOST_TRUSTED_PATHS ? undefined : [...changed];
      changed.clear();
      return paths;
    },
    close: () => void watcher.close(),
  };
}

/**
 * One watch for the whole tree. chokidar takes one for each folder, and FSEvents refuses more than 4,096.
 * What this misses is found by the comparison at the end of the turn.
 */
function watchWholeTree(root: string): FolderWatcher {
  const changed = new Set<string>();
  const notice = (_kind: string, path: string | null) => changed.add(path ?? "");
  const watcher = attempt(() => watchNatively(root, { recursive: true }, notice).on("error", () => {}));
  return {
    add() {},
    take() {
      const paths = [...changed];
      changed.clear();
      return paths;
    },
    close: () => watcher?.close(),
  };
}

const PATIENCE_MS = 2000;

/**
 * Waits for pending notifications by writing a marker file. Linux delivers them in order, so once the
 * marker's arrives, all earlier ones have.
 */
export async function createMarkers(folder: string) {
  mkdirSync(folder, { recursive: true });
  const waiting = new Map<string, () => void>();
  let count = 0;
  let failed = false;
  const { watch } = await import("chokidar");
  const watcher = watch(folder, { ignored: (path) => path !== folder })
    .on("raw", (_kind, name) => waiting.get(name ?? "")?.())
    .on("error", () => {
      failed = true;
    });
  await new Promise<void>((resolve) => watcher.on("ready", resolve));
  return {
    /** False if some notifications may still be missing. */
    async roundTrip(): Promise<boolean> {
      if (failed) return false;
      const name = String(++count);
      try {
        const heard = new Promise<boolean>((resolve) => waiting.set(name, () => resolve(true)));
        writeFileSync(join(folder, name), "");
        rmSync(join(folder, name));
        return await Promise.race([heard, delay(PATIENCE_MS, false, { ref: false })]);
      } catch {
        return false;
      } finally {
        waiting.delete(name);
      }
    },
    close: () => void watcher.close(),
  };
}
