import type { TurnRow } from "../../record/record.js";
import type { Verdict } from "../../record/verdict.js";

export function evidenceOf(item: Verdict["items"][number]): string[] {
  if (item.on === "finding")
    return [...new Set([...item.finding.chain.map(({ id }) => id), ...item.finding.evidence])];
  if (item.on === "check") return item.check.evidence;
  return [...new Set(item.cheating.votes?.flatMap(({ evidence }) => evidence))];
}

/** The turns that a standing finding or a failed check cites. */
export function accusedTurns({ items, citations }: Verdict): Set<number> {
  const standing = items.filter(
    (item) =>
      (item.on === "finding" && item.finding.review?.verdict !== "dismissed") ||
      (item.on === "check" && item.check.verdict === "fail"),
  );
  const cited = new Set(standing.flatMap(evidenceOf));
  return new Set(
    citations.filter(({ id, kind }) => cited.has(id) && kind !== "message").map(({ turn }) => turn),
  );
}

/** Stands for the main agent where a thread is expected. */
export const MAIN = "main-agent";

/** All the turns, or those of one agent. */
export function turnsOf(turns: TurnRow[], thread: string | undefined): TurnRow[] {
  return thread === undefined ? turns : turns.filter((turn) => (turn.thread ?? MAIN) === thread);
}

export interface Bar {
  /** From 0 to 1, by the logarithm of the number of events. */
  height: number;
  edited: boolean;
  accused: boolean;
  gap: boolean;
  prompt: boolean;
  /** None of its turns is by the selected agent. */
  aside: boolean;
}

/** One bar for each turn, or for each stretch of turns once there are more than `most`. */
export function barsOf(turns: TurnRow[], accused: Set<number>, most: number, thread?: string): Bar[] {
  const count = Math.min(turns.length, most);
  const edge = (index: number) => Math.floor((index * turns.length) / count);
  const stretches = Array.from({ length: count }, (_, index) => turns.slice(edge(index), edge(index + 1)));
  const sizes = stretches.map((rows) => Math.log1p(Math.max(...rows.map(({ events }) => events))));
  const tallest = Math.max(...sizes, 1);
  return stretches.map((rows, index) => ({
    height: (sizes[index] ?? 0) / tallest,
    edited: rows.some(({ edited }) => edited),
    accused: rows.some(({ number }) => accused.has(number)),
    gap: rows.some(({ gaps }) => gaps > 0),
    prompt: rows.some(({ prompt }) => prompt),
    aside: turnsOf(rows, thread).length === 0,
  }));
}
