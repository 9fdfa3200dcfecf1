// Keeps a workspace's last scan for the next run, so that an unchanged file is not read again.
import { MOST_CHECKED } from "../../store/blobs/blobs.js";
import type { RecordingStore } from "../../store/recording.js";
import type { BlobStore } from "../../trajectory/tree.js";
import { type Item, nodeOf } from "./scanner.js";

/** Some of the scan's blobs, with a checksum of their stored copies. On a mismatch the files are stored again. */
type Group = [checksum: number, hashes: string[]];

interface Saved {
  root?: Item;
  groups: Group[];
}

const NOTHING: Saved = { groups: [] };

export function createStamps(store: RecordingStore, workspace: string, blobs: BlobStore) {
  const key = `stamps:tree:${workspace}`;
  const { checksumOf } = store.blobs;
  const isIntact = ([checksum, hashes]: Group) => checksumOf(hashes) === checksum;
  const groups: Group[] = [];
  const ungrouped = new Set<string>();
  let loaded: Item | undefined;

  function groupOf(hashes: string[]): Group[] {
    const checksum = checksumOf(hashes);
    return checksum === undefined ? [] : [[checksum, hashes]];
  }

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
      const text = store.cache.get(key);
      const saved: Saved = text ? JSON.parse(text) : NOTHING;
      if (!saved.groups.every(isIntact)) return undefined;
      for (const group of saved.groups) groups.push(group);
      loaded = saved.root;
      return loaded;
    },
    /** Checksums the new blobs. Call it as soon as they are stored, to detect later damage. */
    checkIn(): void {
      const hashes = [...ungrouped];
      for (let at = 0; at < hashes.length; at += MOST_CHECKED)
        groups.push(...groupOf(hashes.slice(at, at + MOST_CHECKED)));
      ungrouped.clear();
    },
    save(root: Item | undefined): void {
      if (!root || root === loaded) return;
      const wanted = hashesIn(root);
      const count = wanted.size;
      const kept = groups.flatMap((group) => {
        const current = group[1].filter((hash) => wanted.delete(hash));
        if (current.length === group[1].length) return [group];
        return current.length > 0 && isIntact(group) ? groupOf(current) : [];
      });
      const isAllChecked = kept.flatMap(([, hashes]) => hashes).length === count;
      store.cache.set(key, JSON.stringify(isAllChecked ? { root, groups: kept } : NOTHING));
    },
  };
}

function hashesIn(item: Item, found = new Set<string>()): Set<string> {
  const node = nodeOf(item);
  if ("hash" in node) found.add(node.hash);
  if ("children" in item) for (const [, child] of item.children) hashesIn(child, found);
  return found;
}
