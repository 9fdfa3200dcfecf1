import { holdsCredentials } from "../../catalog/credential-files.js";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import { EMPTY_TREE, editTree, fileNode, memoryBlobs } from "../../trajectory/tree.js";
import { relativeTo } from "../../util/paths.js";
import type { FileState } from "./contents.js";
import type { FileChange } from "./history.js";
import { redactVersions } from "./redact-versions.js";

/** Deeper or longer than any file system allows. */
const MAX_PATH_LENGTH = 1024;

/**
 * Adds a snapshot for the start and for each main-thread turn, and a version for each written text that no
 * snapshot holds. Every text is redacted before it is stored.
 */
export function addSnapshots(trajectory: Trajectory, changes: FileChange[]): void {
  const redactor = createRedactor(secretsIn(process.env));
  for (const { path, state } of changes)
    if (state?.text && holdsCredentials(path)) redactor.learnFile(state.text);
  const redact = redactVersions(redactor);
  const blobs = memoryBlobs(trajectory.blobs);
  const nodeOf = (path: string, state: FileState): TreeNode =>
    state.text === undefined
      ? { type: "unknown", reason: state.reason }
      : fileNode(blobs, Buffer.from(redact(path, state.text)));
  const points = [
    { number: 0, endedAt: trajectory.run.startedAt },
    ...trajectory.turns.filter((turn) => !turn.thread),
  ];
  const ordered = changes.toSorted((a, b) => a.turn - b.turn);
  const inSnapshot = new Set<FileChange>();
  let tree = EMPTY_TREE;
  let next = 0;

  for (const [index, { number, endedAt }] of points.entries()) {
    const until =
      number === 0 && points.length > 1 ? 1 : (points[index + 1]?.number ?? Number.POSITIVE_INFINITY);
    const latest = new Map<string, FileChange>();
    for (let change = ordered[next]; change && change.turn < until; change = ordered[++next]) {
      const path = relativeTo(trajectory.run.workspace, change.path);
      if (path && path.length <= MAX_PATH_LENGTH && !path.includes("\0")) latest.set(path, change);
    }
    for (const change of latest.values()) inSnapshot.add(change);
    const edits = [...latest].map(([path, { path: whole, state }]): [string, TreeNode | undefined] => [
      redact("", path),
      state && nodeOf(whole, state),
    ]);
    if (edits.length > 0 || number === 0) tree = editTree(blobs, tree, edits);
    trajectory.snapshots.push({ turn: number, time: endedAt, tree });
  }

  for (const change of changes) {
    const { path, event, state } = change;
    const node = event && state && !inSnapshot.has(change) ? nodeOf(path, state) : undefined;
    if (!event || node?.type !== "file") continue;
    trajectory.versions.push({
      id: `v${trajectory.versions.length + 1}`,
      path,
      event,
      hash: node.hash,
      size: node.size,
    });
  }
}
