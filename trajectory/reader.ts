import type {
  Message,
  SideRequest,
  TerminalChunk,
  ToolCall,
  ToolDefinition,
  ToolResult,
  Turn,
} from "./conversation.js";
import type { Actor, Attribution, EventKind, EventOf, RunEvent } from "./event.js";
import type { Fingerprints } from "./redaction/known.js";
import type { Run } from "./run.js";
import type { FileVersion, Snapshot } from "./snapshot.js";

export interface EventFilter<Kind extends EventKind = EventKind> {
  kinds?: readonly Kind[];
  turn?: number;
  toolCall?: string;
  actor?: Actor;
  /** Only events recorded after this one, for paging. */
  after?: string;
}

export interface BlobSource {
  blob(hash: string): Buffer | undefined;
}

/** One run, recorded or imported. Everything downstream of capture reads only this. */
export interface RunReader extends BlobSource {
  readonly run: Run;
  turns(): readonly Turn[];
  /** The conversation, without the text of side requests unless asked. */
  messages(options?: { sideRequests?: boolean }): readonly Message[];
  tools(): readonly ToolDefinition[];
  calls(): readonly ToolCall[];
  call(id: string): ToolCall | undefined;
  result(callId: string): ToolResult | undefined;
  sideRequests(): readonly SideRequest[];
  /** In the order of recording. A run can hold millions: iterate, do not collect. */
  events<Kind extends EventKind = EventKind>(filter?: EventFilter<Kind>): Iterable<EventOf<Kind>>;
  event(id: string): RunEvent | undefined;
  snapshots(): readonly Snapshot[];
  versions(): readonly FileVersion[];
  terminal(): Iterable<TerminalChunk>;
  /** @internal Fingerprints of the secrets known when the run was stored, for `redactorFor`. */
  fingerprints?(): Fingerprints | undefined;
}

/** The position of an event or message in its run: 7 for `e7`. */
export function ordinalOf(id: string): number {
  return Number(id.slice(1));
}

export function matchesAttribution(attribution: Attribution, filter: EventFilter): boolean {
  return (
    (filter.turn === undefined || attribution.turn === filter.turn) &&
    (filter.toolCall === undefined || attribution.toolCall === filter.toolCall) &&
    (filter.actor === undefined || attribution.actor === filter.actor)
  );
}
