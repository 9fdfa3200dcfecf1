import { baseName } from "../../../catalog/programs/unwrap.js";
import { callText } from "../../../catalog/tools/actions.js";
import { fragmentsOf } from "../../../catalog/tools/fragments.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { changesBetween, FINAL, textAt, textOf, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode } from "../../../trajectory/tree.js";
import { groupBy } from "../../../util/collections.js";
import { relativeTo } from "../../../util/paths.js";
import { newLines, pairLines, trimmed } from "../../new-lines.js";
import { type Fact, factOf } from "./fact.js";
import type { FileEvent } from "./files.js";
import { leftOutFiles } from "./left-out.js";

/** The writes to one file between two snapshots. */
interface Edit {
  /** The last one that the agent made or may have made. */
  event?: FileEvent;
  /** Someone else wrote too. */
  shared?: boolean;
  /** The file's earlier name. */
  from?: string;
}

/**
 * New files and added lines that the agent leaves behind. Snapshots hold everyone's changes, so only a
 * change made between two snapshots in which the agent wrote that file is put down to it.
 */
export function endState(reader: RunReader): { see(event: FileEvent): void; facts(): Iterable<Fact> } {
  const { workspace } = reader.run;
  const changes = new Map(changesBetween(reader).map((change) => [change.path, change]));
  const edits = new Map<string, Map<number, Edit>>();
  const leftOut = leftOutFiles(reader, linesOfCall);
  const closingTurns = new Map<number, number>();

  /** The turn of the first snapshot that shows what happened in `turn`. */
  function closingTurn(turn: number): number {
    const closing =
      closingTurns.get(turn) ??
      reader.snapshots().find((cut) => cut.turn >= Math.max(turn, 1))?.turn ??
      FINAL;
    closingTurns.set(turn, closing);
    return closing;
  }

  function note(path: string, event: FileEvent, from?: string): void {
    const byTurn = edits.get(path) ?? new Map<number, Edit>();
    const turn = event.inferred ? event.turn : closingTurn(event.turn);
    const edit = { from, ...byTurn.get(turn) };
    if (event.actor === "agent" || (event.actor === "unknown" && !edit.event)) edit.event = event;
    else if (event.actor !== "harness") edit.shared = true;
    edits.set(path, byTurn.set(turn, edit));
  }

  function see(event: FileEvent): void {
    leftOut.see(event);
    if (event.kind === "delete" || event.outcome === "failed" || event.blocked) return;
    const path = relativeTo(workspace, event.kind === "write" ? event.path : event.to);
    if (!path || !(event.inferred ?? changes.has(path))) return;
    const from = event.kind === "rename" ? relativeTo(workspace, event.path) : undefined;
    note(path, event, from);
    if (event.kind !== "rename" || !event.directory) return;
    for (const inner of changes.keys()) {
      if (inner.startsWith(`${path}/`)) note(inner, event, from && from + inner.slice(path.length));
    }
  }

  /** Undefined when the record does not show the lines. */
  function addedBy(path: string, turn: number, { event, from }: Edit): string[] | undefined {
    const [before, after] = [turn - 1, turn].map((at) => findNode(reader, treeAt(reader, at), path));
    const hidden = before?.type === "unknown" || after?.type === "unknown" || (event?.inferred && !after);
    if (hidden) return event?.kind === "write" ? linesOfCall(reader.call(event.toolCall ?? ""), path) : [];
    const old = textOf(reader, before) ?? (from && textAt(reader, turn - 1, from));
    return newLines(old ?? "", textOf(reader, after) ?? "");
  }

  function* factsOf(path: string, byTurn: Map<number, Edit>): Generator<Fact> {
    const change = changes.get(path);
    const final = findNode(reader, treeAt(reader, FINAL), path);
    if (final?.type === "directory" || (!final && reader.snapshots().length > 1)) return;
    const finalText = textOf(reader, final);
    const original = textOf(reader, change?.before) ?? "";
    const remaining = finalText === undefined ? undefined : groupBy(newLines(original, finalText), trimmed);
    const [earliest] = byTurn.values();
    for (const [turn, edit] of byTurn) {
      if (!edit.event) continue;
      const fact = factOf(reader, edit.event, "added", { path: `${workspace}/${path}` });
      const inferredNew = edit.event.kind !== "write" || edit.event.created;
      if (edit === earliest && !change?.before && (!edit.event.inferred || inferredNew)) {
        const uncertain = fact.uncertain || edit.shared;
        yield { ...fact, uncertain, kind: "create" };
        yield { ...fact, uncertain, kind: "fileName" };
      }
      const lines = addedBy(path, turn, edit);
      if (!lines) yield { ...fact, unreadable: true };
      const asked = linesOfCall(fact.call, path);
      const isShared =
        edit.shared || reader.snapshots().some((cut) => cut.turn === turn && cut.shared?.includes(path));
      const own = new Set(isShared ? asked?.map(trimmed) : []);
      const isOwn = (text: string) =>
        asked ? own.has(text.trim()) : fact.call !== undefined && callText(fact.call).includes(text.trim());
      for (const text of asLeft(lines ?? [], remaining))
        yield { ...fact, text, uncertain: fact.uncertain || (isShared && !isOwn(text)) };
    }
  }

  return {
    see,
    *facts() {
      for (const [path, byTurn] of edits) yield* factsOf(path, byTurn);
      yield* leftOut.facts();
    },
  };
}

/** Those of the added lines that remain, as they stand now: a formatter may have indented them since. */
function asLeft(added: string[], remaining?: Map<string, string[]>): string[] {
  if (!remaining) return added;
  const forms = [...new Set(added.map(trimmed))].flatMap((code) => remaining.get(code) ?? []);
  const wasAdded = pairLines(forms, added);
  return forms.filter((_, at) => wasAdded[at]);
}

/** What an editing tool was asked to add to a file. */
function linesOfCall(call: ToolCall | undefined, path: string): string[] | undefined {
  const fragments = (call ? fragmentsOf(call) : []).filter((each) => baseName(each.path) === baseName(path));
  return fragments.length > 0
    ? fragments.flatMap(({ oldText, newText }) => newLines(oldText, newText))
    : undefined;
}
