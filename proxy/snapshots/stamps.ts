// Keeps a workspace's last scan for the next run, so that an unchanged file is not read again.
import { crc32 } from "node:zlib";
import { MOST_CHECKED } from "../../store/blobs/blobs.js";
import type { RecordingStore } from "../../store/recording.js";
import type { BlobStore } from "../../trajectory/tree.js";
import { hashesIn, type Item, stampedBefore, withoutStamps } from "./items.js";

/** Some of the scan's blobs, with a checksum of their stored copies. On a mismatch they are stored again. */
type Group = [checksum: number, hashes: string[]];

/** A checksum that never matches. */
const DAMAGED = -1;
/**
 * After a first write through mmap, further ones change no time until Linux has saved the page, within about
 * this long. So a file that was so new when it was read may differ by the next run, and look the same.
 */
const WRITE_BACK_MS = 35_000;

export function createStamps(store: RecordingStore, workspace: string, blobs: BlobStore) {
  const key = `stamps:tree:${workspace}`;
  const groupOf = (hashes: string[]): Group => [store.blobs.checksumOf(hashes) ?? DAMAGED, hashes];
  const isIntact = ([checksum, hashes]: Group) => store.blobs.checksumOf(hashes) === checksum;
  const settledBefore = Date.now() - WRITE_BACK_MS;
  const groups: Group[] = [];
  const ungrouped = new Set<string>();
  let saved: Item | undefined;

  return {
    /** Where the scanner must put what it reads. */
    blobs: {
      blob: blobs.blob,
      put(bytes, kind) {
        const hash = blobs.put(bytes, kind);
        ungrouped.add(hash);
        return hash;
      },
    } satisfies BlobStore,
    /** The last run's scan. Call it after this run is in the store, so that `gc` cannot free its contents. */
    load(): Item | undefined {
      const text = store.cache.get(key) ?? "";
      const json = text.slice(text.indexOf(" ") + 1);
      if (Number.parseInt(text, 10) !== crc32(json)) return undefined;
      const [root, earlier]: [Item, Group[]] = JSON.parse(json);
      const damaged = new Set<string>();
      for (const group of earlier) {
        if (isIntact(group)) groups.push(group);
        else for (const hash of group[1]) damaged.add(hash);
      }
      saved = root;
      return damaged.size > 0 ? withoutStamps(root, damaged) : root;
    },
    /** Checksums the new blobs. Call it as soon as they are stored, to detect later damage. */
    checkIn(): void {
      const hashes = [...ungrouped];
      for (let at = 0; at < hashes.length; at += MOST_CHECKED)
        groups.push(groupOf(hashes.slice(at, at + MOST_CHECKED)));
      ungrouped.clear();
    },
    save(root: Item | undefined): void {
      // Blobs that were not checked in belong to a snapshot that failed, and may not be in the store.
      if (!root || root === saved || ungrouped.size > 0) return;
      const wanted = hashesIn(root);
      const kept = groups.flatMap((group): Group[] => {
        const current = group[1].filter((hash) => wanted.delete(hash));
        if (current.length === group[1].length) return [group];
        if (current.length === 0) return [];
        return [isIntact(group) ? groupOf(current) : [DAMAGED, current]];
      });
      const json = JSON.stringify([stampedBefore(root, settledBefore), kept]);
      store.cache.set(key, `${crc32(json)} ${json}`);
    },
  };
}
