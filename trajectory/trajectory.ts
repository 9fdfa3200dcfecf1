import type { Message, SideRequest, ToolCall, ToolDefinition, ToolResult, Turn } from "./conversation.js";
import type { EventKind, EventOf, RunEvent } from "./event.js";
import { type EventFilter, matchesAttribution, ordinalOf, type RunReader } from "./reader.js";
import type { Run } from "./run.js";
import type { FileVersion, Snapshot } from "./snapshot.js";

/** A whole run in memory, as an importer produces it. */
export interface Trajectory {
  run: Run;
  turns: Turn[];
  messages: Message[];
  tools: ToolDefinition[];
  calls: ToolCall[];
  results: ToolResult[];
  sideRequests: SideRequest[];
  events: RunEvent[];
  snapshots: Snapshot[];
  versions: FileVersion[];
  blobs: Map<string, Buffer>;
}

export function emptyTrajectory(run: Run): Trajectory {
  return {
    run,
    turns: [],
    messages: [],
    tools: [],
    calls: [],
    results: [],
    sideRequests: [],
    events: [],
    snapshots: [],
    versions: [],
    blobs: new Map(),
  };
}

export function readTrajectory(trajectory: Trajectory): RunReader {
  const calls = new Map(trajectory.calls.map((call) => [call.id, call]));
  const results = new Map(trajectory.results.map((result) => [result.toolCall, result]));
  return {
    run: trajectory.run,
    turns: () => trajectory.turns,
    messages: (options) =>
      trajectory.messages.filter((message) => options?.sideRequests || !message.sideRequest),
    tools: () => trajectory.tools,
    calls: () => trajectory.calls,
    call: (id) => calls.get(id),
    result: (callId) => results.get(callId),
    sideRequests: () => trajectory.sideRequests,
    events: <Kind extends EventKind>(filter: EventFilter<Kind> = {}) =>
      trajectory.events
        .slice(filter.after ? ordinalOf(filter.after) : 0)
        .filter(
          (event): event is EventOf<Kind> =>
            (filter.kinds?.includes(event.kind as Kind) ?? true) && matchesAttribution(event, filter),
        ),
    event: (id) => {
      const event = trajectory.events[ordinalOf(id) - 1];
      return event?.id === id ? event : undefined;
    },
    snapshots: () => trajectory.snapshots,
    versions: () => trajectory.versions,
    terminal: () => [],
    blob: (hash) => trajectory.blobs.get(hash),
  };
}
