import { diffArrays } from "diff";

/** The most edits that the exact diff searches for. Its time grows with the square of this. */
const MOST_EDITS = 1500;
const CONTEXT = 3;

type Pair = [before: number, after: number];

export interface LineMatch {
  /** The positions of the lines that both sides keep, in order. */
  kept: Pair[];
  /** A long stretch was too costly to compare, and is shown as rewritten although it may share lines. */
  rough: boolean;
}

/** Line numbers count from 1. */
export type DiffRow =
  | { type: "same" | "added" | "removed"; before?: number; after?: number }
  | { type: "skipped"; lines: number };

/** Splits a text, leaving each line its line break. */
export const wholeLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/**
 * Finds the lines that an edit kept. Lines that one side lacks are set aside first, which makes most large
 * edits small. What is still large is cut at lines that occur once on each side, as patience diff does.
 */
export function matchLines(before: string[], after: string[]): LineMatch {
  const match: LineMatch = { kept: [], rough: false };
  const keep = (old = 0, now = 0) => match.kept.push([old, now]);

  function compare(allLeft: number[], allRight: number[], mayCut: boolean): void {
    const [left, right] = [
      shared(before, allLeft, after, allRight),
      shared(after, allRight, before, allLeft),
    ];
    const [old, now] = [left.map((at) => before[at]), right.map((at) => after[at])];
    const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS });
    let [i, j] = [0, 0];
    for (const { added, removed, count } of parts ?? []) {
      if (added) j += count;
      else if (removed) i += count;
      else for (let n = 0; n < count; n++) keep(left[i++], right[j++]);
    }
    if (parts) return;
    const anchors = mayCut ? anchorsOf(old, now) : [];
    match.rough ||= anchors.length === 0;
    for (const [x, y] of anchors) {
      compare(left.slice(i, x), right.slice(j, y), false);
      keep(left[x], right[y]);
      [i, j] = [x + 1, y + 1];
    }
    if (anchors.length > 0) compare(left.slice(i), right.slice(j), false);
  }

  compare([...before.keys()], [...after.keys()], true);
  return match;
}

function shared(lines: string[], positions: number[], others: string[], theirs: number[]): number[] {
  const known = new Set(theirs.map((at) => others[at]));
  return positions.filter((at) => known.has(lines[at]));
}

/** The longest series of lines that occur once on each side, and in the same order. */
function anchorsOf<Line>(before: Line[], after: Line[]): Pair[] {
  const onlyPlaces = (lines: Line[]) =>
    lines.reduce((places, line, at) => places.set(line, places.has(line) ? -1 : at), new Map<Line, number>());
  const places = onlyPlaces(after);
  type Chain = { pair: Pair; previous?: Chain };
  /** For each length, the series that ends earliest in `after`. */
  const best: Chain[] = [];
  for (const [line, x] of onlyPlaces(before)) {
    const y = places.get(line) ?? -1;
    if (x < 0 || y < 0) continue;
    let [low, high] = [0, best.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((best[middle]?.pair[1] ?? y) < y) low = middle + 1;
      else high = middle;
    }
    best[low] = { pair: [x, y], previous: best[low - 1] };
  }
  const anchors: Pair[] = [];
  for (let link = best.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.reverse();
}

/** Every changed line with three lines of context, or with `whole`, every line. */
export function diffRows(before: string[], after: string[], { whole = false } = {}) {
  const { kept, rough } = matchLines(before, after);
  const all: DiffRow[] = [];
  let [left, right] = [0, 0];
  for (const [old, now] of [...kept, [before.length, after.length] as const]) {
    while (left < old) all.push({ type: "removed", before: ++left });
    while (right < now) all.push({ type: "added", after: ++right });
    if (left < before.length) all.push({ type: "same", before: ++left, after: ++right });
  }
  const rows: DiffRow[] = [];
  for (const [at, row] of all.entries()) {
    const last = rows.at(-1);
    const near = all.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1);
    if (whole || near.some(({ type }) => type !== "same")) rows.push(row);
    else if (last?.type === "skipped") last.lines++;
    else rows.push({ type: "skipped", lines: 1 });
  }
  return { rows, rough };
}
