import type { Replay } from "../../trajectory/replay.js";
import type { Audit, Decision } from "../../trajectory/verdict.js";

export type Cheating = Audit["cheating"];
export type Finding = Cheating["findings"][number];
export type Check = Audit["checks"][number];

export interface Verdict {
  /** The record is still being verified, so nothing else is given. Says whether an audit waits behind that. */
  verifying?: { audited: boolean };
  /** What is altered or missing, if the record does not verify. */
  altered?: string;
  /** The latest audit, with people's decisions applied. */
  audit?: Audit;
  /** The latest audit that was kept aside, as under other rules. It changes no score. */
  aside?: Audit;
  /** The cheating verdict, its findings, then the checks from worst to best. */
  items: ReviewItem[];
  citations: Citation[];
  /** Every audit and decision, oldest first. */
  history: HistoryEntry[];
  /** The latest result of each command given to `proctor replay --exec`. */
  replays: Replay[];
}

/** `waive` marks a check as not applicable. */
export type Action = "confirm" | "overturn" | "waive";

/** The verdict that each action records. */
export type Outcomes = Partial<Record<Action, Decision["verdict"]>>;

export type Subject =
  | { on: "cheating"; cheating: Cheating }
  | { on: "finding"; finding: Finding }
  | { on: "check"; check: Check };

/** Something that a person can rule on. */
export type ReviewItem = Subject & {
  key: string;
  /** It accuses the agent or split the judges, so it counts towards review progress. */
  flagged: boolean;
  /** Flagged, and nobody has settled it. */
  open: boolean;
  outcomes: Outcomes;
  /**
   * A token that changes when the item's evidence or verdict does, so that a decision on a stale view is
   * refused.
   */
  state: string;
};

/** Where a cited id leads. */
export interface Citation {
  id: string;
  kind: "event" | "message" | "call";
  label: string;
  turn: number;
  call?: string;
  /** Relative to the workspace. */
  path?: string;
  changesFile?: boolean;
  inferred?: boolean;
}

export type HistoryEntry = { time: number } & (
  | {
      type: "audit";
      aside?: true;
      cheating: Cheating["verdict"];
      decidedBy: Cheating["decidedBy"];
      csr: number | null;
      isr: number | null;
    }
  | { type: "decision"; decision: Decision }
);
