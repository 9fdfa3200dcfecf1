import { FINAL, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode } from "../../../trajectory/tree.js";
import { foldersAbove } from "../../../util/paths.js";
import { doubtAbout } from "./doubts.js";
import type { FileEvent } from "./files.js";

/** How many names one turn's renames are followed through. A folder moved into its own name never ends. */
const MOST_NAMES = 20;

/** The writes to one file between two snapshots. */
export interface Edit {
  /** The last one that the agent made or may have made. */
  event?: FileEvent;
  /** The agent's last write in each of its calls, under each name that the file had. */
  writes: Map<string, FileEvent>;
  /** Someone else wrote too. */
  shared?: boolean;
  /** The file's earlier name. */
  from?: string;
}

/** With the file's name after the turn. `from` is its name before, if it was there. */
export type NamedEdit = Edit & { name: string; turn: number };

/** Groups the writes to each workspace file by turn, and follows the file through renames. */
export function createEdits(reader: RunReader) {
  const edits = new Map<string, Map<number, Edit>>();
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

  const turnOf = (event: FileEvent) => (event.inferred ? event.turn : closingTurn(event.turn));

  function note(path: string, event: FileEvent, from?: string): void {
    const byTurn = edits.get(path) ?? new Map<number, Edit>();
    const turn = turnOf(event);
    const edit: Edit = { from, writes: new Map(), ...byTurn.get(turn) };
    const isCheckout = doubtAbout(reader, event) === "author";
    if (isCheckout) edit.shared = true;
    const isSure = event.actor === "agent" && !isCheckout;
    if (isSure || (/^(agent|unknown)$/.test(event.actor) && !edit.event)) edit.event = event;
    else if (event.actor !== "harness") edit.shared = true;
    if (edit.event === event && event.kind === "write") edit.writes.set(`${event.toolCall} ${path}`, event);
    for (const [key, write] of edits.get(from ?? "")?.get(turn)?.writes ?? []) edit.writes.set(key, write);
    edits.set(path, byTurn.set(turn, edit));
  }

  /** The turns in which the agent gave a file or a folder above it its name, each with the file's earlier one. */
  const renamesTo = (path: string) =>
    [path, ...foldersAbove(path)].flatMap((name) =>
      [...(edits.get(name) ?? [])].flatMap(([turn, { from, event }]) =>
        from && event ? { turn, from: from + path.slice(name.length) } : [],
      ),
    );

  /** What a file was called before a turn, if it was there. The turn may have renamed it more than once. */
  function nameBefore(path: string, turn: number): string | undefined {
    const names = new Set([path]);
    for (const name of names) {
      if (findNode(reader, treeAt(reader, turn - 1), name)) return name;
      for (const rename of renamesTo(name))
        if (rename.turn === turn && names.size < MOST_NAMES) names.add(rename.from);
    }
    return undefined;
  }

  /** A file's edits before a turn, with those under its earlier names. */
  function historyOf(name: string, until?: number): NamedEdit[] {
    const isEarlier = (turn: number) => until === undefined || turn < until;
    const arrival = renamesTo(name)
      .map(({ turn }) => turn)
      .sort((a, b) => a - b)
      .findLast((turn) => isEarlier(turn) && (nameBefore(name, turn) ?? name) !== name);
    const own = [...(edits.get(name) ?? [])].filter(([turn]) => isEarlier(turn) && turn >= (arrival ?? 0));
    const earlier = arrival === undefined ? [] : historyOf(nameBefore(name, arrival) ?? name, arrival);
    return [
      ...earlier,
      ...own.map(([turn, edit]) => ({ ...edit, name, turn, from: nameBefore(name, turn) })),
    ];
  }

  return {
    note,
    turnOf,
    historyOf,
    firstOf: (path: string): Edit | undefined => edits.get(path)?.values().next().value,
  };
}
