import type { FileVersion, Snapshot } from "../trajectory/snapshot.js";
import { EMPTY_TREE, readFolder } from "../trajectory/tree.js";
import { entriesOfType } from "./entries.js";
import type { Store } from "./store.js";

export interface BlobReference {
  hash: string;
  /** The first thing in the run that needs it, for messages. */
  usedBy: string;
}

/** Every blob that a run needs and that is not in `seen`, once. A folder comes before it is read. */
export function* blobsOf(store: Store, runKey: number, seen = new Set<string>()): Generator<BlobReference> {
  function* visit(
    hash: string,
    usedBy: string,
    folder?: { path: string; turn: number },
  ): Generator<BlobReference> {
    // A file can hold the very bytes of a folder's listing, so the two are told apart.
    const key = folder ? `${hash}/` : hash;
    if (seen.has(key) || (folder && hash === EMPTY_TREE)) return;
    seen.add(key);
    yield { hash, usedBy };
    if (!folder) return;
    for (const [name, node] of readFolder(store.blobs, hash)) {
      const path = folder.path + name;
      const label = `${path} in snapshot ${folder.turn}`;
      if ("hash" in node)
        yield* visit(
          node.hash,
          label,
          node.type === "directory" ? { ...folder, path: `${path}/` } : undefined,
        );
    }
  }

  for (const [, { body }] of entriesOfType(store.db, runKey, "snapshot")) {
    const { tree, turn }: Snapshot = JSON.parse(body);
    yield* visit(tree, `snapshot ${turn}`, { path: "", turn });
  }
  for (const [, { body }] of entriesOfType(store.db, runKey, "version")) {
    const { hash, id, path }: FileVersion = JSON.parse(body);
    yield* visit(hash, `version ${id} of ${path}`);
  }
}
