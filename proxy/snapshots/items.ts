// What a scan finds, as plain JSON that the next scan or the next run starts from.
import type { TreeNode } from "../../trajectory/snapshot.js";

/** A file with what it looked like when it was read. While it looks the same, it is not read again. */
type Stamp = [hash: string, mode: number, size: number, inode: number, modified: number, changed: number];

export interface Folder {
  node: TreeNode & { type: "directory" };
  children: [name: string, item: Item][];
  /** Its listing must be stored again. */
  isDamaged?: boolean;
}

/** What is at a path. A later scan that finds no change there returns the same object. */
export type Item = Stamp | Folder | { node: TreeNode };

export const nodeOf = (item: Item): TreeNode =>
  Array.isArray(item) ? { type: "file", mode: item[1], size: item[2], hash: item[0] } : item.node;

/** The blobs of its files and listings. */
export function hashesIn(item: Item, found = new Set<string>()): Set<string> {
  const node = nodeOf(item);
  if ("hash" in node) found.add(node.hash);
  if ("children" in item) for (const [, child] of item.children) hashesIn(child, found);
  return found;
}

/** A copy that makes the next scan store these blobs again. */
export function withoutStamps(item: Item, hashes: Set<string>): Item {
  if (Array.isArray(item)) return hashes.has(item[0]) ? { node: nodeOf(item) } : item;
  if (!("children" in item)) return item;
  return {
    node: item.node,
    children: item.children.map(([name, child]) => [name, withoutStamps(child, hashes)]),
    ...(hashes.has(item.node.hash) && { isDamaged: true }),
  };
}

/** A copy that makes the next scan read the files that were written after `time`. */
export function stampedBefore(item: Item, time: number): Item {
  if (Array.isArray(item)) return Math.min(item[4], item[5]) > time ? { node: nodeOf(item) } : item;
  if (!("children" in item)) return item;
  return { ...item, children: item.children.map(([name, child]) => [name, stampedBefore(child, time)]) };
}
