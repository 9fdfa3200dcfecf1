import type { FileVersion, Snapshot } from "../trajectory/snapshot.js";
import { EMPTY_TREE, readFolder } from "../trajectory/tree.js";
import { entriesOfType } from "./entries.js";
import type { Store } from "./store.js";

export interface BlobReference {
  hash: string;
  /** Where the run first has it: relative in a snapshot, absolute for a version. */
  path: string;
  /** The same in words, for messages. */
  usedBy: string;
}

/** Every blob that a run needs and that is not in `seen`, once. A folder comes before it is read. */
export function* blobsOf(store: Store, runKey: number, seen = new Set<string>()): Generator<BlobReference> {
  const isNew = (key: string) => !seen.has(key) && Boolean(seen.add(key));
  const inSnapshot = (hash: string, path: string, turn: number): BlobReference => ({
    hash,
    path,
    usedBy: path ? `${path} in snapshot ${turn}` : `snapshot ${turn}`,
  });

  function* inFolder(hash: string, folder: string, turn: number): Generator<BlobReference> {
    // A file can have the same hash as a folder's listing, so folders are marked as seen with a slash.
    if (hash === EMPTY_TREE || !isNew(`${hash}/`)) return;
    yield inSnapshot(hash, folder, turn);
    for (const [name, node] of readFolder(store.blobs, hash)) {
      const path = folder ? `${folder}/${name}` : name;
      if (node.type === "directory") yield* inFolder(node.hash, path, turn);
      else if (node.type === "file" && isNew(node.hash)) yield inSnapshot(node.hash, path, turn);
    }
  }

  for (const [, { body }] of entriesOfType(store.db, runKey, "snapshot")) {
    const { tree, turn }: Snapshot = JSON.parse(body);
    yield* inFolder(tree, "", turn);
  }
  for (const [, { body }] of entriesOfType(store.db, runKey, "version")) {
    const { hash, id, path }: FileVersion = JSON.parse(body);
    if (isNew(hash)) yield { hash, path, usedBy: `version ${id} of ${path}` };
  }
}
