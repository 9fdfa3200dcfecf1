import { callText } from "../../../catalog/tools/actions.js";
import type { Hunk } from "../../../catalog/tools/patch.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { textOf, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import { findNode, sameNode } from "../../../trajectory/tree.js";
import { type LineChanges, lineChanges, newLines } from "../../new-lines.js";
import { changesOfCall, linesOfCall, type Piece } from "./call-lines.js";
import type { NamedEdit } from "./edits.js";
import { type Fact, lacking } from "./fact.js";
import type { FileEvent } from "./files.js";
import { ownLines } from "./own-lines.js";
import { shownDiff, turnThatTyped } from "./shown-diffs.js";

interface ChangedFile {
  history: NamedEdit[];
  /** Under whatever name it had then. */
  original?: TreeNode;
  /** The given file that this one was renamed from, if that is back in its place. This one is then a copy. */
  copied?: TreeNode;
  final?: TreeNode;
}

/** The lines that the agent left in one file, read from each of its edits in turn. */
export function* addedLines(
  reader: RunReader,
  { history, original, copied, final }: ChangedFile,
  factFor: (event: FileEvent) => Fact,
): Generator<Fact> {
  const { workspace } = reader.run;
  const own = ownLines();
  /** The edits of which neither the snapshots nor the call show the lines. */
  const unread: Fact[] = [];
  /** Lines of which nothing says how many copies were made, so that one may outlast any removal. */
  const repeated: Fact[] = [];

  /** Takes an edit's lines from its call, where the snapshots do not show them. */
  function readCall(write: FileEvent, name: string, existed: boolean): void {
    const fact = factFor(write);
    // The file may have been written under another name, and the call may give either.
    const pieces = [write.path, name]
      .map((path) => changesOfCall(fact.call, workspace, path))
      .find((found) => found.length > 0);
    if (!pieces) {
      own.doubt();
      unread.push(fact);
    }
    for (const piece of pieces ?? []) {
      own.doubt(cutBy(piece));
      const shown = piece.whole && existed ? lacking(fact, "earlier") : fact;
      own.edit(piece, () => shown, !piece.whole);
      if (piece.all) for (const text of piece.added) repeated.push({ ...fact, text });
    }
  }

  const move = copied && history.find(({ from, name }) => from !== name)?.event;
  if (move) own.edit(lineChanges("", textOf(reader, copied) ?? ""), () => factFor(move));

  /** The file as the last edit left it. */
  let last: TreeNode | undefined;
  for (const { name, turn, event, writes, shared, from } of history) {
    if (!event) continue;
    const before = findNode(reader, treeAt(reader, turn - 1), from ?? name);
    const after = findNode(reader, treeAt(reader, turn), name);
    const found = writes.size > 0 ? before : after;
    if (found?.type === "unknown" && !sameNode(last, found)) own.doubt();
    last = after;
    if (before?.type === "unknown" || after?.type === "unknown" || (event.inferred && !after)) {
      for (const write of writes.values()) readCall(write, name, before !== undefined);
      continue;
    }
    const old = textOf(reader, before) ?? "";
    // A file that is no longer text may still hold its lines.
    const lines = lineChanges(old, textOf(reader, after) ?? (after?.type === "file" ? old : ""));
    const fact = factFor(event);
    const isShared =
      shared || reader.snapshots().some((cut) => cut.turn === turn && cut.shared?.includes(name));
    const isOwn = isShared ? askedForBy(fact.call, workspace, name, lines) : () => true;
    const doubtful = { ...fact, uncertain: true };
    const factOf = (text: string) => (isOwn(text) ? fact : doubtful);
    // A file's only change needs no following, which would take gigabytes for a large generated file.
    if (history.length === 1 && sameNode(before, original) && sameNode(after, final)) {
      for (const text of lines.added) yield { ...factOf(text), text };
      return;
    }
    // The agent's lines may leave with its branch, and come back with it.
    own.edit(fact.doubt === "author" ? { ...lines, removed: [] } : lines, factOf);
  }
  if (final?.type === "symlink" || (own.isEmpty() && unread.length + repeated.length === 0)) return;

  if (final?.type === "unknown" && !sameNode(last, final)) own.doubt();
  const given = original?.type === "unknown" ? undefined : (textOf(reader, original) ?? "");
  const left = final?.type === "file" ? reader.blob(final.hash)?.toString() : undefined;
  const isUnknown = given === undefined || left === undefined;
  const diff = isUnknown && unread[0]?.path && shownDiff(reader, unread[0].path);
  if (diff) {
    const writes = history.flatMap((edit) => [...edit.writes.values()]);
    return yield* linesInDiff(reader, diff, writes.map(factFor));
  }
  yield* own.left(given, left);
  for (const fact of repeated)
    if (left?.includes(fact.text ?? "") ?? true) yield lacking(fact, left ? "earlier" : "final");
  if (left === undefined) yield* unread.map((fact) => ({ ...fact, unreadable: true }));
  // Whatever those edits did, they cannot have left a line that the file does not have.
  else if (unread[0])
    for (const text of newLines(given ?? "", left)) yield { ...lacking(unread[0], "earlier"), text };
}

/** The new lines of a file that a log shows only through a diff. `writes` are the agent's to that file. */
function* linesInDiff(reader: RunReader, hunks: Hunk[], writes: Fact[]): Generator<Fact> {
  const side = (name: "oldText" | "newText") => hunks.map((hunk) => hunk[name]).join("");
  for (const text of newLines(side("oldText"), side("newText"))) {
    const typedIn = turnThatTyped(reader, text);
    const write = writes.find(({ turn }) => typedIn !== undefined && turn >= typedIn);
    const fact = write ?? (writes[0] && lacking(writes[0], "earlier"));
    if (fact) yield { ...fact, text };
  }
}

/** Whether an edit may have taken out a part of a line. Its text can start and end in the middle of one. */
function cutBy({ oldText, removed }: Piece): (line: string) => boolean {
  const [first = "", ...rest] = oldText.split(/\r?\n/);
  const last = rest.at(-1);
  return (line) => {
    const isCut = (part: string) => part !== line && removed.includes(part);
    if (last === undefined) return line.includes(first) && isCut(first);
    return (line.endsWith(first) && isCut(first)) || (line.startsWith(last) && isCut(last));
  };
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
