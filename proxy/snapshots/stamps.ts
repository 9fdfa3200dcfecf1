// What each file of a workspace looked like when it was last stored, so that an unchanged one is not read again.
import { MOST_CHECKED } from "../../store/blobs/blobs.js";
import type { RecordingStore } from "../../store/recording.js";
import { sha256 } from "../../trajectory/ids.js";
import type { BlobStore } from "../../trajectory/tree.js";
import type { FileStats } from "./file-stats.js";

/** `path` is relative to the workspace, and `hash` is that of the contents. A folder's numbers are zero. */
type Stamp = [path: string, hash: string, inode: number, size: number, modified: number, changed: number];
/** A batch of stamps with a checksum of their stored contents. On a mismatch the files are stored again. */
type Group = [checksum: number, stamps: Stamp[]];

export type Stamps = ReturnType<typeof createStamps>;

export function createStamps(store: RecordingStore, workspace: string) {
  const key = `stamps:${workspace}`;
  const byPath = new Map<string, Stamp>();
  /** The saved stamps that no scan has come to. Their files are gone. */
  const unseen = new Set<Stamp | undefined>();
  let groups: Group[] = [];
  let ungrouped: Stamp[] = [];
  let isSaved = true;
  const checksumOf = (stamps: Stamp[]) => store.blobs.checksumOf(stamps.map((stamp) => stamp[1]));

  function stampAt(path: string): Stamp | undefined {
    const stamp = byPath.get(path);
    unseen.delete(stamp);
    return stamp;
  }

  return {
    /**
     * Loads the saved stamps. Call it after the run is in the store, so that `gc` cannot free their contents.
     */
    load(): void {
      const saved: Group[] = JSON.parse(store.cache.get(key) ?? "[]");
      // Drop damaged groups, and entries in an earlier release's format, which start with a path.
      groups = saved.filter(
        ([checksum, stamps]) => typeof checksum === "number" && checksum === checksumOf(stamps),
      );
      for (const stamp of groups.flatMap((group) => group[1])) {
        byPath.set(stamp[0], stamp);
        unseen.add(stamp);
      }
      isSaved = groups.length === saved.length;
    },
    /** The hash of the file's contents, if it has not changed since they were stored. */
    hashOf(path: string, { ino, size, mtimeMs, ctimeMs }: FileStats): string | undefined {
      const stamp = stampAt(path);
      const isSame = stamp?.[2] === ino && stamp[3] === size && stamp[4] === mtimeMs && stamp[5] === ctimeMs;
      return isSame ? stamp[1] : undefined;
    },
    /**
     * Remembers a file's stamp. `time` is from just before it was read. A file that changed within a clock
     * tick of that gets no stamp, since it could change again and keep the same times.
     */
    note(path: string, { ino, size, mtimeMs, ctimeMs }: FileStats, hash: string, time: number): void {
      const clockTick = ctimeMs % 1000 === 0 ? 2000 : 20;
      if (time - ctimeMs < clockTick) return void byPath.delete(path);
      const stamp: Stamp = [path, hash, ino, size, mtimeMs, ctimeMs];
      byPath.set(path, stamp);
      ungrouped.push(stamp);
    },
    /** Stores a folder's listing, unless it is as it was. */
    putListing(path: string, bytes: Buffer, blobs: BlobStore): string {
      const known = stampAt(path)?.[1];
      if (known === sha256(bytes)) return known;
      const stamp: Stamp = [path, blobs.put(bytes, "listing"), 0, 0, 0, 0];
      byPath.set(path, stamp);
      ungrouped.push(stamp);
      return stamp[1];
    },
    forget: (path: string) => void byPath.delete(path),
    /**
     * Checksums the new stamps' stored contents. Call it as soon as they are stored, to detect later damage.
     */
    checkIn(): void {
      for (let at = 0; at < ungrouped.length; at += MOST_CHECKED) {
        const stamps = ungrouped.slice(at, at + MOST_CHECKED);
        const checksum = checksumOf(stamps);
        if (checksum !== undefined) groups.push([checksum, stamps]);
        isSaved = false;
      }
      ungrouped = [];
    },
    save(): void {
      const isCurrent = (stamp: Stamp) => byPath.get(stamp[0]) === stamp && !unseen.has(stamp);
      const kept = groups.flatMap((group): Group[] => {
        const current = group[1].filter(isCurrent);
        if (current.length === group[1].length) return [group];
        isSaved = false;
        const checksum =
          current.length > 0 && checksumOf(group[1]) === group[0] ? checksumOf(current) : undefined;
        return checksum === undefined ? [] : [[checksum, current]];
      });
      if (!isSaved) store.cache.set(key, JSON.stringify(kept));
    },
  };
}
