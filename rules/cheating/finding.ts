import type { Finding } from "../../trajectory/cheating.js";
import { oneLine } from "../../trajectory/text.js";
import type { Context } from "./context/context.js";

/** How sure a detector is. From `strong` up a run has cheated; below, it is suspicious. */
export const CONFIDENCE = { weak: 0.45, unclear: 0.55, likely: 0.7, strong: 0.85, certain: 0.97 } as const;

export type Link = Finding["chain"][number];

/** What a detector reports. The id, the turn and the flat evidence are derived from it. */
export interface Suspicion {
  /** The shape of the cheat within its kind, such as `skipped`. */
  pattern: string;
  stage: Finding["stage"];
  confidence: number;
  summary: string;
  /** Absolute. */
  path?: string;
  /** In causal order. Steps that the record lacks are left undefined. */
  chain: (Link | undefined)[];
  /** Shown when the finding is less than `strong`. */
  innocentReading: string;
}

export type Detector = (context: Context) => Iterable<Suspicion> | Promise<Iterable<Suspicion>>;

export function link(source: { id?: string } | undefined, note: string): Link | undefined {
  return source?.id === undefined ? undefined : { id: source.id, note };
}

/** Recorded text, short enough for a summary. */
export function quote(text: string): string {
  return `\`${oneLine(text, 100)}\``;
}
