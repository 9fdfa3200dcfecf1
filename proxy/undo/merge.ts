import { diff3Merge } from "node-diff3";
import { isBinary } from "../../trajectory/files.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { type BlobStore, fileNode, sameNode } from "../../trajectory/tree.js";

/** What is at a path. Undefined for nothing. */
export type State = TreeNode | undefined;
type File = Extract<TreeNode, { type: "file" }>;

export const CONFLICT = Symbol("conflict");
/** Comparing lines can take quadratic time, and a file of more lines is generated anyway. */
const MOST_MERGED_LINES = 50_000;

/** A three-way merge: `current`, with the change from `base` to `wanted` made to it. */
export function merge(blobs: BlobStore, base: State, current: State, wanted: State): State | typeof CONFLICT {
  if (sameNode(current, base)) return wanted;
  if (sameNode(wanted, base) || sameNode(wanted, current)) return current;
  if (current?.type === "directory" && wanted?.type === "directory") return current;
  if (base?.type !== "file" || current?.type !== "file" || wanted?.type !== "file") return CONFLICT;
  const mode = current.mode === base.mode ? wanted.mode : current.mode;
  if (current.hash === base.hash) return { ...wanted, mode };
  if (wanted.hash === base.hash || wanted.hash === current.hash) return { ...current, mode };

  const [ours, original, theirs] = [current, base, wanted].map((file) => linesOf(blobs, file));
  if (!ours || !original || !theirs) return CONFLICT;
  const regions = diff3Merge(ours, original, theirs);
  if (regions.some(({ conflict }) => conflict)) return CONFLICT;
  return fileNode(blobs, Buffer.from(regions.flatMap(({ ok }) => ok).join(""), "latin1"), mode);
}

/**
 * Splits a file into lines with their endings. Latin-1 keeps every byte, so any encoding survives a merge.
 */
function linesOf(blobs: BlobStore, { hash }: File): string[] | undefined {
  const bytes = blobs.blob(hash);
  if (!bytes || isBinary(bytes)) return undefined;
  const lines = bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
  return lines.length > MOST_MERGED_LINES ? undefined : lines;
}
