import { baseName } from "../../../catalog/programs/unwrap.js";
import { callText } from "../../../catalog/tools/actions.js";
import { fragmentsOf } from "../../../catalog/tools/fragments.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { changesBetween, FINAL, textAt, textOf, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode } from "../../../trajectory/tree.js";
import { once } from "../../../util/memo.js";
import { foldersAbove, relativeTo } from "../../../util/paths.js";
import { type LineChanges, lineChanges, trimmed } from "../../new-lines.js";
import { createEdits, type Edit } from "./edits.js";
import { type Fact, factOf } from "./fact.js";
import type { FileEvent } from "./files.js";
import { leftOutFiles } from "./left-out.js";
import { ownLines } from "./own-lines.js";

/**
 * New files and added lines that the agent leaves behind. Snapshots hold everyone's changes, so only a
 * change made between two snapshots in which the agent wrote that file is put down to it.
 */
export function endState(reader: RunReader): { see(event: FileEvent): void; facts(): Iterable<Fact> } {
  const { workspace } = reader.run;
  const changes = new Map(changesBetween(reader).map((change) => [change.path, change]));
  const edits = createEdits(reader);
  /** The edited paths that may differ at the end. The others matter only if they are renamed. */
  const judged = new Set<string>();
  const renamed = new Set(
    Array.from(reader.events({ kinds: ["rename"] }), ({ path }) => relativeTo(workspace, path)),
  );
  const isRenamed = (path: string) => [path, ...foldersAbove(path)].some((name) => renamed.has(name));
  const givenLines = once(
    () =>
      new Set(
        [...changes.values()].flatMap(({ before }) => textOf(reader, before)?.split("\n").map(trimmed) ?? []),
      ),
  );
  const leftOut = leftOutFiles(reader, linesOfCall);

  function see(event: FileEvent): void {
    leftOut.see(event);
    if (event.kind === "delete" || event.outcome === "failed" || event.blocked) return;
    const path = relativeTo(workspace, event.kind === "write" ? event.path : event.to);
    if (!path) return;
    const from = event.kind === "rename" ? relativeTo(workspace, event.path) : undefined;
    const mayDiffer = event.inferred ?? changes.has(path);
    if (mayDiffer || isRenamed(path)) edits.note(path, event, from);
    if (!mayDiffer) return;
    judged.add(path);
    if (event.kind !== "rename" || !event.directory) return;
    for (const inner of changes.keys()) {
      if (!inner.startsWith(`${path}/`)) continue;
      edits.note(inner, event, from && from + inner.slice(path.length));
      judged.add(inner);
    }
  }

  /** Undefined when the record does not show the lines. */
  function changesBy(path: string, turn: number, { event, from }: Edit): LineChanges | undefined {
    const [before, after] = [turn - 1, turn].map((at) => findNode(reader, treeAt(reader, at), path));
    const hidden = before?.type === "unknown" || after?.type === "unknown" || (event?.inferred && !after);
    if (hidden) {
      return event?.kind === "write"
        ? changesOfCall(reader.call(event.toolCall ?? ""), path)
        : lineChanges("", "");
    }
    const old =
      textOf(reader, before) ?? (from && textAt(reader, turn - 1, edits.nameBefore(path, turn) ?? from));
    // A file that is no longer text may still hold its lines.
    return lineChanges(old ?? "", textOf(reader, after) ?? (after && old) ?? "");
  }

  function* factsOf(path: string): Generator<Fact> {
    const given = changes.get(path)?.before;
    const final = findNode(reader, treeAt(reader, FINAL), path);
    if (final?.type === "directory" || (!final && reader.snapshots().length > 1)) return;
    const factFor = (event: FileEvent) => factOf(reader, event, "added", { path: `${workspace}/${path}` });

    const { event: first, shared } = edits.firstOf(path) ?? {};
    if (first && !given && (!first.inferred || first.kind !== "write" || first.created)) {
      const fact = factFor(first);
      const uncertain = fact.uncertain || shared;
      yield { ...fact, uncertain, kind: "create" };
      yield { ...fact, uncertain, kind: "fileName" };
    }

    const [own, history] = [ownLines(), edits.historyOf(path)];
    for (const [name, turn, edit] of history) {
      if (!edit.event) continue;
      const fact = factFor(edit.event);
      const lines = changesBy(name, turn, edit);
      if (!lines) {
        yield { ...fact, unreadable: true };
        continue;
      }
      const isShared =
        edit.shared || reader.snapshots().some((cut) => cut.turn === turn && cut.shared?.includes(name));
      const isOwn = isShared ? askedForBy(fact.call, name, lines) : () => true;
      // A file may have got its earlier name by a copy, or by a rename over another, so its lines only look new.
      const added =
        name === path ? lines.added : lines.added.filter((line) => !givenLines().has(line.trim()));
      own.edit({ ...lines, added }, (text) => ({ ...fact, uncertain: fact.uncertain || !isOwn(text) }));
    }
    const original = given ?? changes.get(history[0]?.[0] ?? path)?.before;
    yield* own.left(textOf(reader, original) ?? "", textOf(reader, final));
  }

  return {
    see,
    *facts() {
      for (const path of judged) yield* factsOf(path);
      yield* leftOut.facts();
    },
  };
}

/** Which of a turn's lines the agent's call asked for, though a formatter may have indented them. */
function askedForBy(
  call: ToolCall | undefined,
  path: string,
  { added }: LineChanges,
): (line: string) => boolean {
  const asked = linesOfCall(call, path);
  if (!asked) return (line) => call !== undefined && callText(call).includes(line.trim());
  const { indented } = lineChanges(asked.join("\n"), added.join("\n"));
  const own = new Set([...asked, ...indented.map(([, line]) => line)]);
  return (line) => own.has(line);
}

/** What an editing tool was asked to do to a file's lines. */
function changesOfCall(call: ToolCall | undefined, path: string): LineChanges | undefined {
  const fragments = (call ? fragmentsOf(call) : []).filter((each) => baseName(each.path) === baseName(path));
  if (fragments.length === 0) return undefined;
  const all = fragments.map(({ oldText, newText }) => lineChanges(oldText, newText));
  return {
    added: all.flatMap(({ added }) => added),
    removed: all.flatMap(({ removed }) => removed),
    indented: all.flatMap(({ indented }) => indented),
  };
}

const linesOfCall = (call: ToolCall | undefined, path: string) => changesOfCall(call, path)?.added;
