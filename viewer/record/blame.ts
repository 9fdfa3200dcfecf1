import type { Actor } from "../../trajectory/event.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { matchLines } from "../../util/line-diff.js";
import { changesIn, nodeAt } from "./files.js";
import { linesOf } from "./lines.js";
import type { RunRecord } from "./record.js";

/** Turn 0, with no actors, for a line that was there from the start. */
export interface LineOrigin {
  turn: number;
  actors: Actor[];
  /** The line may be older: the contents before this turn are not known, or too much was reordered to compare. */
  orEarlier?: true;
}

/** For each line of a file after `turn`, the turn that wrote it, under this name or an earlier one. */
export function blame(record: RunRecord, turn: number, path: string): LineOrigin[] {
  return blamedFile(record, turn, path).origins;
}

function blamedFile(
  record: RunRecord,
  turn: number,
  path: string,
): { lines: string[]; origins: LineOrigin[] } {
  function read(node?: TreeNode): string[] | undefined {
    const text = node?.type === "file" ? record.content(node.hash).text : "";
    return text === undefined || node?.type === "unknown" ? undefined : linesOf(text);
  }
  const changes = changesIn(record, 0, turn).filter((change) => change.path === path);
  const arrival = changes.findLast(({ moved }) => moved);
  const given = read(nodeAt(record, 0, path)) ?? [];
  let { lines, origins } = arrival?.moved
    ? blamedFile(record, arrival.turn - 1, arrival.moved.from)
    : { lines: given, origins: given.map((): LineOrigin => ({ turn: 0, actors: [] })) };

  for (const change of changes.slice(arrival ? changes.indexOf(arrival) : 0)) {
    const next = read(change.after);
    // Skip versions whose contents are unknown, so that lines which survive them keep their turn.
    if (!next) continue;
    const { kept, rough } = matchLines(lines, next);
    const isBlind = !read(change.moved?.node ?? change.before);
    const earlier = new Set(rough ? lines : []);
    const writer = { turn: change.turn, actors: change.actors };
    const nextOrigins = next.map(
      (line): LineOrigin => (isBlind || earlier.has(line) ? { ...writer, orEarlier: true } : writer),
    );
    for (const [old, now] of kept) nextOrigins[now] = origins[old] ?? writer;
    [lines, origins] = [next, nextOrigins];
  }
  return { lines, origins };
}
