import { relativeTo } from "../util/paths.js";
import type { BlobSource, RunReader } from "./reader.js";
import type { TreeNode } from "./snapshot.js";
import { diffTrees, EMPTY_TREE, findNode, type TreeChange } from "./tree.js";

/** Stands for the end of the run wherever a turn is expected. */
export const FINAL = Number.POSITIVE_INFINITY;

/** The workspace after `turn`. A sub-agent's turn shares the snapshot of the turn that encloses it. */
export function treeAt(reader: RunReader, turn: number): string {
  return reader.snapshots().findLast((snapshot) => snapshot.turn <= turn)?.tree ?? EMPTY_TREE;
}

/**
 * Gives a function that finds the position of the first snapshot to show what a turn did. A sub-agent's turn goes
 * with the turn that encloses it. A turn that was read from a log too late for a snapshot goes with the next.
 */
export function snapshotFinder(reader: RunReader): (turn: number) => number {
  const snapshots = reader.snapshots();
  const mainTurns = reader.turns().flatMap(({ number, thread }) => (thread ? [] : number));
  const positions = new Map(snapshots.flatMap(({ turn }, at) => (turn > 0 ? [[turn, at] as const] : [])));
  function find(turn: number): number {
    const at = snapshots.findLastIndex((each) => each.turn <= turn);
    const wasCutEarlier = (snapshots[at]?.turn ?? 0) < (mainTurns.findLast((number) => number <= turn) ?? 0);
    return wasCutEarlier && at + 1 < snapshots.length ? at + 1 : at;
  }
  return (turn) => {
    const position = positions.get(turn) ?? find(Math.max(turn, 1));
    positions.set(turn, position);
    return position;
  };
}

/** Changes to the workspace by anyone, from after turn `from` to after turn `to`. */
export function changesBetween(reader: RunReader, from = 0, to = FINAL): TreeChange[] {
  return [...diffTrees(reader, treeAt(reader, from), treeAt(reader, to))];
}

/** The text of a file; undefined for anything binary, unknown or not a file. */
export function textOf(blobs: BlobSource, node: TreeNode | undefined): string | undefined {
  return node?.type === "file" ? blobText(blobs, node.hash) : undefined;
}

/** As git decides it: by a zero byte near the start. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function blobText(blobs: BlobSource, hash: string): string | undefined {
  const bytes = blobs.blob(hash);
  return bytes && !isBinary(bytes) ? bytes.toString() : undefined;
}

/** The text of a workspace-relative path after `turn`. */
export function textAt(reader: RunReader, turn: number, path: string): string | undefined {
  return textOf(reader, findNode(reader, treeAt(reader, turn), path));
}

/** Whether an absolute path lies in the workspace and is not in this tree. */
export function isAbsentFrom(reader: RunReader, tree: string, path: string): boolean {
  const relative = relativeTo(reader.run.workspace, path);
  return relative !== undefined && !findNode(reader, tree, relative);
}
