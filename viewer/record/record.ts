import type { Activity } from "../../auditor/metrics/activity/activity.js";
import type { RunSummary } from "../../store/runs.js";
import type { Message, TerminalChunk, ToolCall, ToolResult, Turn } from "../../trajectory/conversation.js";
import type { EventOf, RunEvent } from "../../trajectory/event.js";
import type { EventFilter } from "../../trajectory/reader.js";
import type { FileVersion, Snapshot, TreeNode } from "../../trajectory/snapshot.js";
import type { AuthoredChange } from "../../trajectory/turn-changes.js";
import type { Verdict } from "./verdict.js";

/**
 * One run as the viewer reads it. The server backs it with the store and an exported page with embedded data,
 * so the code in this folder runs in Node and in the browser.
 */
export interface RunRecord {
  overview(): RunOverview;
  verdict(): Verdict;
  activity(): Promise<Activity>;
  turn(number: number): TurnDetail;
  events(filter: EventFilter): Iterable<RunEvent>;
  event(id: string): RunEvent | undefined;
  /** What this turn itself changed. */
  changes(turn: number): AuthoredChange[];
  folder(hash: string): [name: string, node: TreeNode][];
  content(hash: string): Content;
  versions(): readonly FileVersion[];
  terminal(): Iterable<TerminalChunk>;
}

export interface RunOverview {
  run: Omit<RunSummary, "settings" | "taskFacts">;
  /** Indexed by turn. Turn 0 is what came before the first reply. */
  turns: TurnRow[];
  subAgents: SubAgent[];
  snapshots: readonly Snapshot[];
  /** The first few; `TurnRow.gaps` counts them all. */
  gaps: EventOf<"gap">[];
  tokens: { input: number; output: number };
}

export interface SubAgent {
  thread: string;
  name: string;
  /** The turn and the call that started it. */
  parent?: { turn: number; call: string };
}

export interface TurnRow {
  number: number;
  thread?: string;
  startedAt: number | null;
  summary: string;
  events: number;
  gaps: number;
  /** The agent changed files. */
  edited: boolean;
  failed: boolean;
  /** The start of what the user said just before it. */
  prompt?: string;
  /** The conversation was replaced by a summary just before it. */
  compacted?: true;
  /** No snapshot shows it yet: it is still running, or the record was cut off. */
  pending?: true;
}

export interface CallDetail extends ToolCall {
  command?: string;
  result?: ToolResult;
}

export interface TurnDetail {
  turn?: Turn;
  messages: Message[];
  calls: CallDetail[];
}

/** A file's text, or why it is not shown. */
export type Content = { text: string; omitted?: never } | { text?: never; omitted: string };
