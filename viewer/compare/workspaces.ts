import { dirname } from "node:path";
import { differenceTest, mover } from "../../scenarios/fork/moved.js";
import { treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { diffTrees, findNode, sameNode, type TreeChange } from "../../trajectory/tree.js";

/** A turn of each run. */
export type Position = [a: number, b: number];

/** `before` is A's file, and `after` is B's. */
export interface FileDifference extends TreeChange {
  /** Both runs changed it, and the record lacks what one of them left. So it may be the same. */
  inDoubt?: boolean;
}

const NEVER_SHOWN: TreeNode = { type: "unknown", reason: "the log never shows this file" };

const fileOf = (node?: TreeNode) => (node?.type === "directory" ? undefined : node);

/** Compares two runs' files. */
export function workspacesOf(a: RunReader, b: RunReader) {
  const blobs = { blob: (hash: string) => a.blob(hash) ?? b.blob(hash) };
  const rootOf = ({ run }: RunReader) =>
    a.run.attempt && b.run.attempt ? dirname(run.workspace) : run.workspace;
  const differs = differenceTest(blobs, mover(rootOf(a), rootOf(b)));

  function sideOf(reader: RunReader, turn: number, path: string) {
    const [first, now] = [0, turn].map((at) => fileOf(findNode(reader, treeAt(reader, at), path)));
    return { first, now, changed: !sameNode(first, now), isLog: reader.run.capture === "transcript" };
  }

  /** A log holds only the files that its agent came across, so one that it lacks may well be there. */
  function differenceAt(position: Position, path: string): FileDifference[] {
    const sides = [sideOf(a, position[0], path), sideOf(b, position[1], path)];
    const existed = sides.some(({ first }) => first);
    const [before, after] = sides.map(({ first, now, isLog }) =>
      isLog && existed && !first && !now ? NEVER_SHOWN : now,
    );
    const change = { path, before, after };
    const isUnknown = before?.type === "unknown" || after?.type === "unknown";
    const changers = sides.filter(({ changed }) => changed).length;
    if (isUnknown && before && after) return changers > 0 ? [{ ...change, inDoubt: changers === 2 }] : [];
    return !sameNode(before, after) && differs(change) ? [change] : [];
  }

  const pathsBetween = (from: string, to: string) => [...diffTrees(blobs, from, to)].map(({ path }) => path);
  const changedFrom = (from: Position, to: Position) => [
    ...pathsBetween(treeAt(a, from[0]), treeAt(a, to[0])),
    ...pathsBetween(treeAt(b, from[1]), treeAt(b, to[1])),
  ];
  const among = (paths: string[], position: Position) =>
    [...new Set(paths)].sort().flatMap((path) => differenceAt(position, path));

  return {
    /** Every file that differs after these turns, or that was changed and cannot be compared. */
    at: (position: Position) =>
      among(
        [...pathsBetween(treeAt(a, position[0]), treeAt(b, position[1])), ...changedFrom([0, 0], position)],
        position,
      ),
    /** Those of them that either run has changed since `from`. */
    since: (from: Position, to: Position) => among(changedFrom(from, to), to),
  };
}
