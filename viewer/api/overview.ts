import { describeCall, subAgentName } from "../../catalog/tools/describe-call.js";
import { eventCounts } from "../../store/event-counts.js";
import type { RunSummary } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Snapshot } from "../../trajectory/snapshot.js";
import { agentEdited, turnNumbers } from "../../trajectory/turn-changes.js";
import { attempt } from "../../util/attempt.js";
import { groupBy } from "../../util/collections.js";
import { ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import type { RunOverview, SubAgent, TurnRow } from "../record/record.js";
import { shortLabel } from "../review/citations.js";

const GAPS_LISTED = 100;
const MOST_TURNS = 200_000;

export function overviewOf(
  store: Store,
  reader: RunReader,
  summary: RunSummary,
  snapshots: readonly Snapshot[],
): RunOverview {
  const { settings: _settings, taskFacts: _facts, ...run } = summary;

  const turns: TurnRow[] = [];
  // Calls and events of a live run arrive before their turn does.
  function row(turn: number): TurnRow {
    if (turn > MOST_TURNS)
      throw new ProctorError(`Run ${run.id} names turn ${turn}; the viewer shows up to ${MOST_TURNS}`);
    for (let number = turns.length; number <= turn; number++) {
      turns.push({ number, startedAt: null, summary: "", events: 0, gaps: 0, edited: false, failed: false });
    }
    return turns[Math.max(turn, 0)] as TurnRow;
  }

  row(0).summary = "Before the first turn";
  const tokens = { input: 0, output: 0 };
  for (const { number, thread, startedAt, usage, command = "" } of reader.turns()) {
    Object.assign(row(number), { thread, startedAt, summary: shortLabel(command) });
    tokens.input += usage?.input ?? 0;
    tokens.output += usage?.output ?? 0;
  }
  for (const call of reader.calls()) {
    const result = reader.result(call.id);
    row(call.turn).thread ??= call.thread;
    row(call.turn).summary ||= shortLabel(describeCall(call, run.workspace));
    row(call.turn).failed ||= Boolean(result?.isError || result?.exitCode);
  }
  for (const { turn, thread, role, text, inherited } of reader.messages()) {
    row(turn).summary ||= role === "assistant" ? shortLabel(text) : "";
    if (role === "user" && !thread && !inherited) row(turn).prompt = shortLabel(text);
    if (role === "summary" && !inherited) row(turn).compacted = true;
  }
  for (const { turn, count } of eventCounts(store, run.id)) if (turns[turn]) turns[turn].events += count;
  for (const turn of turnNumbers(reader)) {
    // A damaged snapshot is reported where its files are shown.
    if (attempt(() => agentEdited(reader, turn))) row(turn).edited = true;
  }
  const last = reader.snapshots().at(-1);
  if (last && run.origin === "recorded" && (run.status === "recording" || run.status === "interrupted")) {
    for (const each of turns.slice(last.turn + 1)) {
      const isInLast = each.thread && each.startedAt !== null && each.startedAt < (last.time ?? 0);
      if (!isInLast) each.pending = true;
    }
  }

  const gaps: RunOverview["gaps"] = [];
  for (const gap of reader.events({ kinds: ["gap"] })) {
    row(gap.turn).gaps++;
    if (gaps.length < GAPS_LISTED) gaps.push(gap);
  }
  return { run, turns, subAgents: subAgentsOf(reader), snapshots, gaps, tokens };
}

/** Each is named by the call that started it, or else by what it was first told. */
function subAgentsOf(reader: RunReader): SubAgent[] {
  const uses = new Map<string, number>();
  return [...groupBy(reader.turns(), ({ thread }) => thread)].flatMap(([thread, turns]) => {
    if (!thread) return [];
    const call = reader.call(turns.find(({ parentCall }) => parentCall)?.parentCall ?? "");
    const told = () => reader.messages().find((each) => each.thread === thread && each.role === "user")?.text;
    const name = oneLine((call && subAgentName(call)) ?? told() ?? "Sub-agent", 60);
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return {
      thread,
      name: use > 1 ? `${name} (${use})` : name,
      parent: call && { turn: call.turn, call: call.id },
    };
  });
}
