import type { Activity } from "../../auditor/metrics/activity/activity.js";
import type { TerminalChunk } from "../../trajectory/conversation.js";
import type { RunEvent } from "../../trajectory/event.js";
import { matchesAttribution, ordinalOf } from "../../trajectory/reader.js";
import type { FileVersion, TreeNode } from "../../trajectory/snapshot.js";
import type { AuthoredChange } from "../../trajectory/turn-changes.js";
import type { Content, RunOverview, RunRecord, TurnDetail } from "./record.js";
import type { Verdict } from "./verdict.js";

export const EMBEDDED_RUN_ID = "embedded-run";

/** What an exported page holds in place of a server. */
export interface EmbeddedRun {
  overview: RunOverview;
  verdict: Verdict;
  activity: Activity;
  turns: TurnDetail[];
  events: RunEvent[];
  changes: Record<number, AuthoredChange[]>;
  folders: Record<string, [string, TreeNode][]>;
  contents: Record<string, Content>;
  versions: readonly FileVersion[];
  terminal: TerminalChunk[];
}

const NOT_EXPORTED = "An export holds only the files that the agent read or changed.";

export function embeddedRecord(data: EmbeddedRun): RunRecord {
  return {
    overview: () => data.overview,
    verdict: () => data.verdict,
    activity: async () => data.activity,
    turn: (number) => data.turns[number] ?? { messages: [], calls: [] },
    events: (filter) =>
      data.events.filter(
        (event) =>
          matchesAttribution(event, filter) &&
          (filter.kinds?.includes(event.kind) ?? true) &&
          (!filter.after || ordinalOf(event.id) > ordinalOf(filter.after)),
      ),
    event: (id) => data.events.find((event) => event.id === id),
    changes: (turn) => data.changes[turn] ?? [],
    folder: (hash) => data.folders[hash] ?? [],
    content: (hash) => data.contents[hash] ?? { omitted: NOT_EXPORTED },
    versions: () => data.versions,
    terminal: () => data.terminal,
  };
}
