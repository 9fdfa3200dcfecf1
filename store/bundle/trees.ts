import { z } from "zod";
import type { BlobSource } from "../../trajectory/reader.js";
import { treeNodeSchema } from "../../trajectory/snapshot.js";
import { readFolder } from "../../trajectory/tree.js";

const DEEPEST = 1000;
const MOST_PATHS = 10_000_000;

/** Refuses trees that are malformed, or that share folders so as to unfold into more than any workspace. */
export function checkTrees(blobs: BlobSource, trees: string[]): void {
  const sizes = new Map<string, number>();

  function sizeOf(hash: string, depth: number): number {
    if (depth > DEEPEST) throw new Error(`a snapshot's folders nest deeper than ${DEEPEST}`);
    let size = sizes.get(hash);
    if (size !== undefined) return size;
    size = 0;
    for (const node of z.array(treeNodeSchema).parse([...readFolder(blobs, hash).values()])) {
      size += 1 + (node.type === "directory" ? sizeOf(node.hash, depth + 1) : 0);
    }
    if (size > MOST_PATHS)
      throw new Error(`a snapshot holds more than ${MOST_PATHS.toLocaleString("en-US")} paths`);
    sizes.set(hash, size);
    return size;
  }

  for (const tree of trees) sizeOf(tree, 0);
}
