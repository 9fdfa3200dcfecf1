import { setImmediate } from "node:timers/promises";
import type { RecordingStore } from "../../store/recording.js";
import { relativeTo } from "../../util/paths.js";
import type { Checkout } from "../../util/repository.js";
import { createExclusions } from "./exclusions.js";
import { createScanner } from "./scanner.js";
import { createStamps } from "./stamps.js";
import { CLOCK_TICK_MS, createFolderWatcher, type Span, timesOf } from "./watcher.js";
import { createWorktreeOverlay } from "./worktrees.js";

/** Some file systems keep times only to the second, or to two. */
const COARSE_TICK_MS = 2000;

export interface SnapshotterOptions {
  workspace: string;
  /** Proctor's own folders, in case they lie inside the workspace. */
  ownFolders: string[];
  /** The user's home folders, whose credentials are never copied. */
  homes?: string[];
  /** Whether every change by the agent is reported as dirty. If not, each snapshot looks at everything. */
  traced: boolean;
  /** The workspace's repository, with the worktrees that count as the workspace at the start. */
  worktrees?: { root: string; commonDir: string; linked: Checkout[] };
}

export interface Snapshotter {
  /** Returns the workspace's tree. `dirty` paths are absolute. The last snapshot looks at everything. */
  take(dirty: string[], options?: { last?: boolean; checkouts?: Checkout[] }): Promise<string>;
  /**
   * Whether a file also changed outside these time spans between the last two snapshots. `path` is relative.
   */
  changedOutside(path: string, spans: Span[]): boolean;
  /** Returns `tree` with the agent's changes in the current git worktrees laid over it. */
  withWorktrees(tree: string, dirty: string[], checkouts: Checkout[]): string;
  worktreesInUse(): string[];
  excluded(): { path: string; reason: string }[];
  /** Groups of absolute paths that name one file. */
  hardLinks(): string[][];
  close(): void;
}

export function createSnapshotter(
  store: RecordingStore,
  { workspace, ownFolders, homes, traced, worktrees }: SnapshotterOptions,
): Snapshotter {
  const blobs = store.blobs.batch();
  const stamps = createStamps(store, workspace, blobs);
  const watcher = createFolderWatcher(workspace);
  const exclusions = createExclusions(workspace, ownFolders, homes);
  const excluded = new Map<string, string>();
  const shared = { exclusions, excluded };
  const scanner = createScanner({ ...shared, workspace, blobs: stamps.blobs, onFolder: watcher.add });
  const overlay =
    worktrees &&
    createWorktreeOverlay({
      ...worktrees,
      blobs,
      prefix: relativeTo(worktrees.root, workspace) ?? "",
      scannerOf: (folder) => createScanner({ ...shared, workspace: folder, blobs, onFolder() {} }),
    });
  let tree: string | undefined;
  let [previousEnd, latestEnd] = [0, 0];
  if (!traced) watcher.close();

  return {
    async take(dirty, { last, checkouts = [] } = {}) {
      exclusions.setWorktrees(checkouts.map(({ root }) => root));
      // Two turns of the event loop include a poll, which delivers what the watcher has seen so far.
      await setImmediate();
      await setImmediate();
      const earlier = tree ? undefined : stamps.load();
      if (last) watcher.close();
      const noticed = watcher.take();
      const reported = dirty.flatMap((path) => relativeTo(workspace, path) ?? []);
      tree = scanner.scan([...reported, ...(noticed ?? [])], { everything: !tree || !noticed, earlier });
      blobs.commit();
      stamps.checkIn();
      [previousEnd, latestEnd] = [latestEnd, Date.now()];
      return tree;
    },
    changedOutside(path, spans) {
      return [...watcher.changesOf(path), timesOf(`${workspace}/${path}`)].some(({ written, changed }) => {
        // Ignore changes that the previous snapshot already holds, or that came after the latest one.
        if (changed <= previousEnd || written > latestEnd) return false;
        const tick = changed % 1000 === 0 ? COARSE_TICK_MS : CLOCK_TICK_MS;
        return !spans.some(({ from, until }) => changed >= from - tick && written <= until + 1);
      });
    },
    withWorktrees(own, dirty, checkouts) {
      const whole = overlay?.layOver(own, checkouts, dirty) ?? own;
      blobs.commit();
      return whole;
    },
    worktreesInUse: () => overlay?.inUse() ?? [],
    excluded: () => [...excluded].map(([path, reason]) => ({ path, reason })),
    hardLinks() {
      const groups = new Map<number, string[]>();
      for (const [path, inode] of scanner.hardLinks)
        groups.set(inode, [...(groups.get(inode) ?? []), `${workspace}/${path}`]);
      return [...groups.values()].filter((names) => names.length > 1);
    },
    close() {
      watcher.close();
      stamps.save(scanner.latest());
    },
  };
}
