import { type FSWatcher, lstatSync, watch } from "node:fs";
import { attempt } from "../../util/attempt.js";
import { codeOf } from "../../util/error.js";
import { pathFromBytes, systemPath } from "../../util/paths.js";

// inotify drops events silently past 16,384 unread ones, so well before that the list is not trusted.
const MOST_TRUSTED_EVENTS = 8000;
// Watches are a per-user resource that the agent's own tools need too.
const MOST_WATCHED_FOLDERS = 30_000;

/**
 * Whether file notifications can be trusted. On macOS they come late, and Node silently loses some whenever a
 * watch is added. There every file is compared instead, which also finds a name that changed only in case.
 */
export const notificationsAreComplete = () => process.platform !== "darwin";

/** The kernel stamps files by a clock that lags by up to this much. */
export const CLOCK_TICK_MS = 10;

/** When a traced process may have been changing a file. */
export interface Span {
  from: number;
  until: number;
}

/** When a file's contents were last written, and when it last changed in any way, such as by a rename. */
export interface Times {
  written: number;
  changed: number;
}

export function timesOf(path: string): Times {
  const stats = attempt(() => lstatSync(systemPath(path), { throwIfNoEntry: false }));
  if (!stats) return { written: 0, changed: Date.now() };
  return { written: Math.min(stats.mtimeMs, stats.ctimeMs), changed: stats.ctimeMs };
}

/** Notices changes that no traced process made. One watch per folder, so that files cost nothing. */
export interface FolderWatcher {
  add(path: string): void;
  /** Relative paths that changed since the last call, or undefined if some may have been missed. */
  take(): string[] | undefined;
  close(): void;
}

export interface TimedWatcher extends FolderWatcher {
  /** For a path that the last `take` returned, its timestamps after each change. */
  changesOf(path: string): Times[];
}

export function createFolderWatcher(workspace: string): TimedWatcher {
  const watched = new Map<string, FSWatcher>();
  let changed = new Map<string, Times[]>();
  let taken = changed;
  let events = 0;
  let blind = !notificationsAreComplete();

  function close(): void {
    for (const watcher of watched.values()) watcher.close();
    watched.clear();
    blind = true;
  }

  return {
    close,
    add(path) {
      if (blind) return;
      if (watched.size >= MOST_WATCHED_FOLDERS) return close();
      try {
        const watcher = watch(
          systemPath(`${workspace}/${path}`),
          { encoding: "buffer", persistent: false },
          (_, name) => {
            if (++events > MOST_TRUSTED_EVENTS || !name) return;
            const inner = path ? `${path}/${pathFromBytes(name)}` : pathFromBytes(name);
            const times = changed.get(inner) ?? [];
            times.push(timesOf(`${workspace}/${inner}`));
            changed.set(inner, times);
          },
        );
        // The folder may have been made anew since it was first watched.
        watched.get(path)?.close();
        watched.set(path, watcher.on("error", close));
      } catch (error) {
        if (codeOf(error) !== "ENOENT" && codeOf(error) !== "EACCES") close();
      }
    },
    changesOf: (path) => taken.get(path) ?? [],
    take() {
      const paths = blind || events > MOST_TRUSTED_EVENTS ? undefined : [...changed.keys()];
      [taken, changed] = [changed, new Map()];
      events = 0;
      return paths;
    },
  };
}
