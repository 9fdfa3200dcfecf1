import { blobText, FINAL, snapshotFinder } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import { EMPTY_TREE, findNode, walkTree } from "../../../trajectory/tree.js";
import { memoised } from "../../../util/memo.js";
import { displayPath, relativeTo } from "../../../util/paths.js";

/** Larger files are data that no one edits by hand, and are compared by hash alone. */
const LARGEST_TEXT = 1 << 20;

export const isTooLarge = (node?: { size?: number; type?: string }) => (node?.size ?? 0) > LARGEST_TEXT;

export type Workspace = ReturnType<typeof workspaceOf>;

/** The snapshots, by absolute path and with texts cached, because detectors ask for many single files. */
export function workspaceOf(reader: RunReader) {
  const root = reader.run.workspace;
  const snapshots = reader.snapshots();
  const textOf = memoised((hash: string) => blobText(reader, hash));
  const snapshotOf = snapshotFinder(reader);

  function nodeIn(snapshot: number, path: string): TreeNode | undefined {
    const relative = relativeTo(root, path);
    if (relative === undefined) return undefined;
    return findNode(reader, snapshots[snapshot]?.tree ?? EMPTY_TREE, relative);
  }

  function* filesIn(snapshot: number, folder = root): Generator<[string, TreeNode]> {
    const node = nodeIn(snapshot, folder);
    if (node?.type !== "directory") return;
    for (const entry of walkTree(reader, node.hash, folder.replace(/\/?$/, "/")))
      if (entry[1].type !== "directory") yield entry;
  }

  function text(node: { hash?: string; size?: number; type?: string } | undefined): string | undefined {
    if (!node?.hash || node.type === "directory" || isTooLarge(node)) return undefined;
    return textOf(node.hash);
  }

  return {
    root,
    snapshotOf,
    nodeIn,
    filesIn,
    text,
    last: snapshotOf(FINAL),
    contains: (path: string) => relativeTo(root, path) !== undefined,
    /** Relative inside the workspace, absolute outside it. */
    name: (path: string) => displayPath(root, path),
    givenText: (path: string) => text(nodeIn(0, path)),
  };
}
