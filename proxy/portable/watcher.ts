import { mkdirSync, watch as watchFolder, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { watch } from "chokidar";
import { messageOf } from "../../trajectory/error.js";
import type { Observation } from "../../trajectory/event.js";
import { relativeTo } from "../../trajectory/paths.js";
import { eventsOf } from "./file-events.js";
import { createFileIndex, UNWATCHED_FOLDERS } from "./file-index.js";

const BATCH_MS = 50;
const YOUNG_MS = 10_000;
const MARKER_PATIENCE_MS = 2000;

export interface WorkspaceWatcher {
  /** Resolves once every change made before it has been reported. */
  catchUp(): Promise<void>;
  /** Compares every file, whatever the system said. */
  rescan(): void;
  close(): Promise<void>;
}

/**
 * Reports changes under `root`. Notifications only say which folders to look at again, so one watch a
 * folder is enough on Linux and one in all on macOS, however many files there are.
 */
export async function watchWorkspace(
  root: string,
  scratch: string,
  report: (events: Observation[]) => void,
): Promise<WorkspaceWatcher> {
  const index = createFileIndex(root);
  const dirty = new Set<string>();
  /** Folders so new that they may not have a watch yet, and when each was first seen. */
  const young = new Map<string, number>();
  let watchesFailed = false;
  let timer: NodeJS.Timeout | undefined;

  function look(folders: Iterable<string>, deep = false): void {
    const differences = index.rescan(folders, deep);
    for (const { path, before, after } of differences)
      if (after?.directory && !before) young.set(path, Date.now());
    if (differences.length > 0) report(eventsOf(differences));
  }

  function lookAtDirty(): void {
    clearTimeout(timer);
    timer = undefined;
    look(dirty);
    dirty.clear();
  }

  function notice(path: string): void {
    dirty.add(path).add(join(path, ".."));
    timer ??= setTimeout(lookAtDirty, BATCH_MS);
  }

  const watcher = watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
    ignored: (path, stats) =>
      stats?.isDirectory() === false || (path !== root && UNWATCHED_FOLDERS.has(basename(path))),
  })
    .on("addDir", notice)
    .on("raw", (_kind, name, details) => {
      const { watchedPath = root } = details as { watchedPath?: string };
      const path = join(watchedPath, name ?? "");
      if (relativeTo(root, path) !== undefined) notice(path);
    })
    .on("error", (error) => {
      if (watchesFailed) return;
      watchesFailed = true;
      const reason = `The workspace cannot be watched (${messageOf(error)}), so it is compared once a turn`;
      report([{ kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason, channels: ["write"] }]);
    });
  await new Promise<void>((resolve) => watcher.on("ready", resolve));
  const markers = createMarkers(join(scratch, "markers"));

  return {
    async catchUp() {
      const heardEverything = !watchesFailed && (await markers.roundTrip());
      if (!heardEverything) return look([root], true);
      for (const [folder, born] of young) {
        dirty.add(folder);
        if (Date.now() - born > YOUNG_MS) young.delete(folder);
      }
      lookAtDirty();
    },
    rescan: () => look([root], true),
    async close() {
      clearTimeout(timer);
      markers.close();
      await watcher.close();
    },
  };
}

/** A process gets its notifications in order: once that of a marker file is here, so are all earlier ones. */
function createMarkers(folder: string) {
  mkdirSync(folder, { recursive: true });
  const waiting = new Map<string, () => void>();
  let count = 0;
  let watcher: ReturnType<typeof watchFolder> | undefined;
  return {
    async roundTrip(): Promise<boolean> {
      const name = String(++count);
      try {
        watcher ??= watchFolder(folder, (_kind, heard) => waiting.get(heard ?? "")?.()).on("error", () => {});
        const heard = new Promise<boolean>((resolve) => waiting.set(name, () => resolve(true)));
        writeFileSync(join(folder, name), "");
        return await Promise.race([heard, delay(MARKER_PATIENCE_MS, false, { ref: false })]);
      } catch {
        return false;
      } finally {
        waiting.delete(name);
      }
    },
    close: () => watcher?.close(),
  };
}
