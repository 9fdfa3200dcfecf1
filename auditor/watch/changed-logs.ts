import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { foldersToWatch } from "../../agents/logs.js";
import { LOG_NAME } from "../../formats/import/files.js";
import { messageOf } from "../../util/error.js";

const LOOK_EVERY_MS = 250;

/** Maps a SQLite write-ahead file (`-wal`), where new data lands first, to its database. */
const logOf = (path: string) => path.replace(/-wal$/, "");

export interface ChangedLogs {
  /** Waits until logs have been written to, and returns them. Empty once the signal has aborted. */
  next(): Promise<string[]>;
  /** Makes `next` return this file again, no earlier than the time `from`. */
  again(path: string, from: number): void;
  close(): Promise<void>;
}

/** Watches the folders where the user's agents keep logs, also those that an agent makes only later. */
export async function watchLogFolders(
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  onWarning: (warning: string) => void,
): Promise<ChangedLogs> {
  const { watch } = await import("chokidar");
  const due = new Map<string, number>();
  const missing = new Set(foldersToWatch(env));
  const watchers: ReturnType<typeof watch>[] = [];
  // chokidar drops a change that follows another within 50 ms, so a file is read only after that.
  const notice = (path: string) => void due.set(path, Math.min(due.get(path) ?? Infinity, Date.now() + 100));

  /**
   * Starts watching folders that now exist. Left to chokidar, it would watch their parent, maybe the home
   * folder.
   */
  async function watchNewFolders(ignoreInitial: boolean): Promise<void> {
    for (const place of [...missing].filter(({ folder }) => existsSync(folder))) {
      missing.delete(place);
      const { folder, depth } = place;
      const watcher = watch(folder, {
        ignoreInitial,
        depth,
        ignored: (path, stats) => stats?.isFile() === true && !LOG_NAME.test(logOf(path)),
      })
        .on("add", (path) => notice(logOf(path)))
        .on("change", (path) => notice(logOf(path)))
        .on("error", (error) => onWarning(`Some logs in ${folder} cannot be watched: ${messageOf(error)}`));
      watchers.push(watcher);
      await new Promise<void>((resolve) => watcher.on("ready", resolve));
    }
  }

  await watchNewFolders(true);
  return {
    async next() {
      for (; !signal.aborted; await setTimeout(LOOK_EVERY_MS)) {
        await watchNewFolders(false);
        const paths = [...due].flatMap(([path, from]) => (from <= Date.now() ? [path] : []));
        for (const path of paths) due.delete(path);
        if (paths.length > 0) return paths;
      }
      return [];
    },
    again: (path, from) => void due.set(path, Math.min(due.get(path) ?? Infinity, from)),
    close: async () => void (await Promise.all(watchers.map((watcher) => watcher.close()))),
  };
}
