import { dirname, join, resolve } from "node:path";
import type { Observation } from "../../../trajectory/event.js";
import { relativeTo } from "../../../util/paths.js";
import { notificationsAreComplete } from "../../snapshots/watcher.js";
import type { CaptureOptions } from "../capture.js";
import type { Difference, FileState } from "./file-index.js";
import { createFileIndex } from "./file-index.js";
import { createMarkers, listenForChanges } from "./notifications.js";

/**
 * Identifies a file across a move, which keeps all three. The inode is not enough, as freed ones are reused.
 */
const identityOf = ({ inode, size, modified }: FileState) => `${inode} ${size} ${modified}`;

const YOUNG_MS = 10_000;

export interface WorkspaceWatcher {
  /** Reports the changes that the system has told of so far. */
  poll(): void;
  /** Resolves once every change made before it has been reported. */
  catchUp(): Promise<void>;
  /** Compares every file, whatever the system said. */
  rescan(): void;
  close(): void;
}

/**
 * Reports changes under `root`. Notifications only say which folders to compare again, so when they fail,
 * as they do when the user's watches run out, the whole workspace is compared and nothing is lost.
 */
export async function watchWorkspace(
  root: string,
  { scratch, sealed = [] }: Pick<CaptureOptions, "scratch" | "sealed">,
  report: (events: Observation[]) => void,
): Promise<WorkspaceWatcher> {
  const index = createFileIndex(root, [scratch, ...sealed]);
  const notifications = await listenForChanges(root, index.size());
  const markers = notificationsAreComplete() ? await createMarkers(join(scratch, "markers")) : undefined;
  const watch = (folder: string) => notifications.add(relativeTo(root, folder) ?? "");
  for (const folder of index.folders()) watch(folder);
  /** Folders so new that they may not have had a watch all along, and when each was first seen. */
  const young = new Map<string, number>();
  let missedSome = false;

  function look(folders: Iterable<string>, deep = false): void {
    const differences = index.rescan(folders, deep, (folder) => {
      young.set(folder, Date.now());
      watch(folder);
    });
    if (differences.length > 0) report(eventsOf(differences));
  }

  function poll(also: Iterable<string> = []): void {
    const paths = notifications.take()?.map((path) => resolve(root, path));
    if (paths) look(new Set([...paths, ...paths.map((path) => dirname(path)), ...also]));
    else missedSome = true;
  }

  function rescan(): void {
    missedSome = false;
    look([root], true);
  }

  return {
    poll: () => poll(),
    rescan,
    async catchUp() {
      const heard = await markers?.roundTrip();
      const unsure = [...young.keys()];
      for (const [folder, born] of young) if (Date.now() - born > YOUNG_MS) young.delete(folder);
      poll(unsure);
      if (missedSome || !heard) rescan();
    },
    close() {
      markers?.close();
      notifications.close();
    },
  };
}

/** The events that explain how two looks at the workspace differ. No process is known for them. */
function eventsOf(differences: Difference[]): Observation[] {
  const gone = new Map<string, string>();
  for (const { path, before, after } of differences) if (before && !after) gone.set(identityOf(before), path);
  const origins = new Map<string, string>();
  for (const { path, before, after } of differences) {
    const origin = after && before?.inode !== after.inode ? gone.get(identityOf(after)) : undefined;
    if (origin !== undefined) origins.set(path, origin);
  }
  const moved = new Set(origins.values());

  const now = Date.now();
  return differences.flatMap(({ path, before, after }): Observation[] => {
    const time = Math.min(now, Math.floor(after?.changed ?? now));
    const common = { time, pid: null, outcome: "ok", path } as const;
    const directory = (after ?? before)?.directory ? ({ directory: true } as const) : {};
    if (!after) return moved.has(path) ? [] : [{ kind: "delete", ...common, ...directory }];

    const origin = origins.get(path);
    if (origin !== undefined) {
      const movedWithItsFolder = origins.get(dirname(path)) === dirname(origin);
      return movedWithItsFolder ? [] : [{ kind: "rename", ...common, path: origin, to: path, ...directory }];
    }
    if (!before) return [{ kind: "write", ...common, created: true, ...directory }];

    const chmod = { kind: "chmod", ...common, mode: after.mode & 0o7777 } as const;
    if (before.mode === after.mode) return [{ kind: "write", ...common }];
    const written = !after.directory && identityOf(before) !== identityOf(after);
    return written ? [{ kind: "write", ...common }, chmod] : [chmod];
  });
}
