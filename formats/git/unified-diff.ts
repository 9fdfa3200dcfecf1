import { isBinary } from "../../trajectory/files.js";
import type { BlobSource } from "../../trajectory/reader.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import type { TreeChange } from "../../trajectory/tree.js";
import { diffRows, wholeLines } from "../../util/line-diff.js";
import { pathFromBytes, systemPath } from "../../util/paths.js";

const SIGNS = { same: " ", added: "+", removed: "-" };

/** One change as git would show it, a line at a time. Folders give nothing. */
export function* unifiedDiff(blobs: BlobSource, change: TreeChange): Generator<string> {
  const [before, after] = [change.before, change.after].map((node) =>
    node?.type === "directory" ? undefined : node,
  );
  if (!before && !after) return;
  if (before && after && before.type !== after.type && [before.type, after.type].includes("symlink")) {
    yield* unifiedDiff(blobs, { path: change.path, before });
    return yield* unifiedDiff(blobs, { path: change.path, after });
  }

  const [a, b] = [quotePath(`a/${change.path}`), quotePath(`b/${change.path}`)];
  yield `diff --git ${a} ${b}`;
  if (!before) yield `new file mode ${modeOf(after)}`;
  else if (!after) yield `deleted file mode ${modeOf(before)}`;
  else if (modeOf(before) !== modeOf(after))
    yield* [`old mode ${modeOf(before)}`, `new mode ${modeOf(after)}`];

  const unknown = [before, after].find((node) => node?.type === "unknown");
  if (unknown) return yield `Contents are not in the record: ${unknown.reason}`;
  const [old, now] = [bytesOf(blobs, before), bytesOf(blobs, after)];
  if (old.equals(now)) return;
  const [from, to] = [before ? a : "/dev/null", after ? b : "/dev/null"];
  if ([old, now].some(isBinary)) return yield `Binary files ${from} and ${to} differ`;
  yield* [`--- ${from}`, `+++ ${to}`];
  yield* hunksBetween(wholeLines(pathFromBytes(old)), wholeLines(pathFromBytes(now)));
}

function* hunksBetween(old: string[], now: string[]): Generator<string> {
  const range = (before: number, count: number) => `${count === 0 ? before : before + 1},${count}`;
  const { rows, rough } = diffRows(old, now);
  // Git ignores what follows a hunk's ranges.
  const note = rough ? " too much was reordered to compare: some unchanged lines count as replaced" : "";
  let hunk: string[] = [];
  let [left, right, oldCount, newCount] = [0, 0, 0, 0];
  for (const row of [...rows, { type: "skipped", lines: 0 } as const]) {
    if (row.type === "skipped") {
      if (hunk.length > 0) yield `@@ -${range(left, oldCount)} +${range(right, newCount)} @@${note}`;
      yield* hunk;
      [left, right, oldCount, newCount] = [left + oldCount + row.lines, right + newCount + row.lines, 0, 0];
      hunk = [];
      continue;
    }
    const line = (row.after ? now[row.after - 1] : old[(row.before ?? 0) - 1]) ?? "";
    hunk.push(SIGNS[row.type] + line.replace(/\n$/, ""));
    if (!line.endsWith("\n")) hunk.push("\\ No newline at end of file");
    if (row.before) oldCount++;
    if (row.after) newCount++;
  }
}

function bytesOf(blobs: BlobSource, node: TreeNode | undefined): Buffer {
  if (node?.type === "symlink") return Buffer.from(systemPath(node.target));
  return (node?.type === "file" && blobs.blob(node.hash)) || Buffer.alloc(0);
}

/** A mode as git writes it. */
export function modeOf(node: TreeNode | undefined): string {
  if (node?.type === "symlink") return "120000";
  return node?.type === "file" && node.mode & 0o100 ? "100755" : "100644";
}

/** A path as git writes it: quoted, with octal escapes, if it holds anything but plain text. */
export function quotePath(path: string): string {
  if (!/["\\\p{C}]/u.test(path)) return path;
  return `"${[...Buffer.from(systemPath(path))].map(quoteByte).join("")}"`;
}

function quoteByte(byte: number): string {
  const char = String.fromCharCode(byte);
  const isPlain = byte >= 32 && byte < 127 && char !== '"' && char !== "\\";
  return isPlain ? char : `\\${byte.toString(8).padStart(3, "0")}`;
}
