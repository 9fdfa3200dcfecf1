import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { BULK_FOLDERS } from "../../../catalog/folders.js";
import { attempt } from "../../../util/attempt.js";
import { pathFromBytes, systemPath } from "../../../util/paths.js";

/** Too large and too busy to watch. Only their appearance and removal are seen. */
export const UNWATCHED_FOLDERS = new Set(BULK_FOLDERS);

export interface FileState {
  directory: boolean;
  inode: number;
  mode: number;
  size: number;
  modified: number;
  /** The ctime. Unlike `modified`, a program cannot set it back. */
  changed: number;
}

export interface Difference {
  path: string;
  before?: FileState;
  after?: FileState;
}

/**
 * What the workspace held when it was last looked at. Names come only from folder listings, never from a
 * watcher's events, so they have their true case on a file system that ignores it. `ownPaths` are left out.
 */
export function createFileIndex(root: string, ownPaths: string[]) {
  const folders = new Map<string, Map<string, FileState>>();

  function forget(folder: string, found: Difference[]): void {
    for (const [name, before] of folders.get(folder) ?? []) {
      forget(join(folder, name), found);
      found.push({ path: join(folder, name), before });
    }
    folders.delete(folder);
  }

  function scan(
    folder: string,
    deep: boolean,
    found: Difference[],
    onNewFolder: (path: string) => void,
  ): void {
    const earlier = folders.get(folder) ?? new Map<string, FileState>();
    const current = list(folder);
    for (const own of ownPaths) if (dirname(own) === folder) current.delete(basename(own));
    folders.set(folder, current);
    for (const [name, before] of earlier) {
      if (current.get(name)?.directory === before.directory) continue;
      forget(join(folder, name), found);
      found.push({ path: join(folder, name), before });
      earlier.delete(name);
    }
    for (const [name, after] of current) {
      const before = earlier.get(name);
      const path = `${folder === "/" ? "" : folder}/${name}`;
      if (!before || differs(before, after)) found.push({ path, before, after });
      if (!after.directory || UNWATCHED_FOLDERS.has(name)) continue;
      // A folder that was removed and made again may have its old inode, but not its old time.
      const mayBeNew = before?.changed !== after.changed;
      if (mayBeNew) onNewFolder(path);
      if (mayBeNew || deep) scan(path, deep, found, onNewFolder);
    }
  }

  scan(root, true, [], () => {});
  return {
    folders: () => folders.keys(),
    size: () => [...folders.values()].reduce((sum, entries) => sum + entries.size, 0),
    /** What changed in these folders, and with `deep` anywhere below them. A new folder is announced before it is read. */
    rescan(changed: Iterable<string>, deep: boolean, onNewFolder: (path: string) => void): Difference[] {
      const found: Difference[] = [];
      for (const folder of [...changed].sort())
        if (folders.has(folder)) scan(folder, deep, found, onNewFolder);
      return found;
    },
  };
}

function differs(before: FileState, after: FileState): boolean {
  if (before.mode !== after.mode) return true;
  return (
    !after.directory &&
    (["inode", "size", "modified", "changed"] as const).some((key) => before[key] !== after[key])
  );
}

/** What cannot be read, because it has just gone or is closed to this user, counts as absent. */
function list(folder: string): Map<string, FileState> {
  const states = new Map<string, FileState>();
  for (const name of attempt(() => readdirSync(systemPath(folder), "buffer").map(pathFromBytes)) ?? []) {
    const stats = attempt(() => lstatSync(systemPath(`${folder}/${name}`)));
    if (!stats) continue;
    const { ino: inode, mode, size, mtimeMs: modified, ctimeMs: changed } = stats;
    states.set(name, { directory: stats.isDirectory(), inode, mode, size, modified, changed });
  }
  return states;
}
