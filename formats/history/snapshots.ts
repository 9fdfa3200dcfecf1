import { holdsCredentials } from "../../catalog/credential-files.js";
import { createRedactor, type Redactor, secretsIn } from "../../trajectory/redact.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import { EMPTY_TREE, editTree, fileNode, memoryBlobs } from "../../trajectory/tree.js";
import { relativeTo } from "../../util/paths.js";
import { sharedEnd, sharedStart } from "../../util/text.js";
import type { FileState } from "./contents.js";
import type { FileChange } from "./history.js";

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

/** How many characters around a change are searched. No pattern looks further beyond a secret's line. */
const REACH = 1024;

/**
 * Like `redactor.text`, but searches only what changed since a file's last version. The redactor must learn
 * no secrets from elsewhere meanwhile.
 */
export function redactVersions(redactor: Redactor): (path: string, text: string) => string {
  /** The last version of each file, if it held no secret. */
  const harmless = new Map<string, string>();
  return (path, text) => {
    const earlier = harmless.get(path);
    // Colour codes can stand between a name and its value in any number.
    const isHarmless =
      earlier !== undefined && !text.includes("\x1b[") && redactor.spans(around(earlier, text)).length === 0;
    const redacted = isHarmless ? text : redactor.text(text);
    // If a secret was found, forget all harmless versions: it may appear in any of them.
    if (redacted === text) harmless.set(path, text);
    else harmless.clear();
    return redacted;
  };
}

/** The lines of `text` that differ from `earlier`, and those within reach of them. */
function around(earlier: string, text: string): string {
  const start = sharedStart(earlier, text);
  const end = Math.max(start, text.length - sharedEnd(earlier.slice(start), text));
  const lineStart = (at: number) => (at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0);
  const lineEnd = (at: number) => text.indexOf("\n", at) + 1 || text.length;
  return text.slice(lineStart(lineStart(start) - REACH), lineEnd(lineEnd(end) + REACH));
}
