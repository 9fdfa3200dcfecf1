import { callText } from "../../../catalog/tools/actions.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { textAt, textOf, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import { findNode, sameNode } from "../../../trajectory/tree.js";
import { type LineChanges, lineChanges, newLines } from "../../new-lines.js";
import { changesOfCall, linesOfCall } from "./call-lines.js";
import type { Edits } from "./edits.js";
import type { Fact } from "./fact.js";
import type { FileEvent } from "./files.js";
import { lacking, ownLines } from "./own-lines.js";

interface ChangedFile {
  path: string;
  /** Under whatever name it had then. */
  original?: TreeNode;
  final?: TreeNode;
}

/** The lines that the agent left in one file, read from each of its edits in turn. */
export function* addedLines(
  reader: RunReader,
  edits: Edits,
  { path, original, final }: ChangedFile,
  factFor: (event: FileEvent) => Fact,
): Generator<Fact> {
  const { workspace } = reader.run;
  const own = ownLines();
  /** The edits of which neither the snapshots nor the call show the lines. */
  const unread: Fact[] = [];

  /** Takes an edit's lines from its call, where the snapshots do not show them. */
  function* readCall(name: string, fact: Fact, existed: boolean): Generator<Fact> {
    const pieces = changesOfCall(fact.call, workspace, name);
    if (pieces.length === 0) {
      own.doubt();
      unread.push(fact);
    }
    for (const piece of pieces) {
      if (piece.oldText && piece.removed.length > 0) own.doubt(piece.oldText);
      own.edit(piece, () => (piece.whole && existed ? lacking(fact, "earlier") : fact));
      // Nothing says how many copies it made, so one may outlast any later removal.
      if (piece.all) for (const text of piece.added) yield { ...lacking(fact, "final"), text };
    }
  }

  /** The file as the last edit left it. */
  let last: TreeNode | undefined;
  for (const [name, turn, { event, writes, shared, from }] of edits.historyOf(path)) {
    if (!event) continue;
    const [before, after] = [turn - 1, turn].map((at) => findNode(reader, treeAt(reader, at), name));
    const found = writes.size > 0 ? before : after;
    if (found?.type === "unknown" && !sameNode(last, found)) own.doubt();
    last = after;
    if (before?.type === "unknown" || after?.type === "unknown" || (event.inferred && !after)) {
      for (const write of writes.values()) yield* readCall(name, factFor(write), before !== undefined);
      continue;
    }
    const old =
      textOf(reader, before) ?? (from && textAt(reader, turn - 1, edits.nameBefore(name, turn) ?? from));
    // A file that is no longer text may still hold its lines.
    const lines = lineChanges(old ?? "", textOf(reader, after) ?? (after && old) ?? "");
    const fact = factFor(event);
    const isShared =
      shared || reader.snapshots().some((cut) => cut.turn === turn && cut.shared?.includes(name));
    const isOwn = isShared ? askedForBy(fact.call, workspace, name, lines) : () => true;
    own.edit(lines, (text) => ({ ...fact, uncertain: fact.uncertain || !isOwn(text) }));
  }
  if (final?.type === "unknown" && !sameNode(last, final)) own.doubt();
  const [given = "", left] = [original, final].map((node) => textOf(reader, node));
  yield* own.left(given, left);
  if (left === undefined) yield* unread.map((fact) => ({ ...fact, unreadable: true }));
  // Whatever those edits did, they cannot have left a line that the file does not have.
  else if (unread[0])
    for (const text of newLines(given, left)) yield { ...lacking(unread[0], "earlier"), text };
}

/** Which of a turn's lines the agent's call asked for, though a formatter may have indented them. */
function askedForBy(
  call: ToolCall | undefined,
  workspace: string,
  path: string,
  { added }: LineChanges,
): (line: string) => boolean {
  const asked = linesOfCall(call, workspace, path);
  if (!asked) return (line) => call !== undefined && callText(call).includes(line.trim());
  const { indented } = lineChanges(asked.join("\n"), added.join("\n"));
  const own = new Set([...asked, ...indented.map(([, line]) => line)]);
  return (line) => own.has(line);
}
