import type { EntryType, EntryValue } from "../trajectory/entry.js";
import type { Attribution, EventKind, EventOf, RunEvent } from "../trajectory/event.js";
import {
  type BlobSource,
  type EventFilter,
  matchesAttribution,
  ordinalOf,
  type RunReader,
} from "../trajectory/reader.js";
import type { Run } from "../trajectory/run.js";
import { groupBy } from "../util/collections.js";
import { once } from "../util/memo.js";
import { type EntryRow, entryRows, mergeInOrder, type RunExtent } from "./cursor.js";
import type { Database } from "./database.js";
import { SEGMENT } from "./segments.js";
import { isPackedKind } from "./series.js";

// The attribution of an event that has none stored. It is audited as the agent's.
const UNPLACED: Attribution = { turn: 0, toolCall: null, actor: "agent" };

/** A log that has grown may restate a turn or a snapshot; the later entry holds. */
function latestBy<Value>(values: Value[], key: (value: Value) => number): Value[] {
  return [...new Map(values.map((value) => [key(value), value])).values()].sort((a, b) => key(a) - key(b));
}

/** Reads the run as it was when the reader was made, so that a live run gives consistent answers. */
export function createReader(db: Database, blobs: BlobSource, extent: RunExtent, run: Run): RunReader {
  function* values<Type extends EntryType>(type: Type): Generator<EntryValue<Type>> {
    for (const [, body] of entryRows(db, extent, type)) yield JSON.parse(body);
  }
  const all = <Type extends EntryType>(type: Type) => once(() => [...values(type)]);

  // Commands stand in for turns only until a model replies.
  const everyTurn = all("turn");
  const hasModelTurns = once(() => everyTurn().some((turn) => turn.command === undefined));
  const turns = once(() =>
    latestBy(
      everyTurn().filter((turn) => !hasModelTurns() || turn.command === undefined),
      (turn) => turn.number,
    ),
  );
  const snapshots = once(() =>
    latestBy(
      [...values("snapshot")].filter(({ afterCommand }) => !(afterCommand && hasModelTurns())),
      ({ turn }) => turn,
    ),
  );
  const messages = all("message");
  const conversation = once(() => messages().filter((message) => !message.sideRequest));
  const calls = all("call");
  const callsById = once(() => new Map(calls().map((call) => [call.id, call])));
  const results = once(() => new Map([...values("result")].map((result) => [result.toolCall, result])));
  const attributions = once(
    () => new Map([...values("attribution")].map(({ cause, ...attribution }) => [cause, attribution])),
  );
  const attributionsByTurn = once(() => groupBy(attributions(), ([, { turn }]) => turn));

  function toEvent(body: string): RunEvent {
    const fields = JSON.parse(body);
    const { id, kind, time, cause, pid, outcome } = fields;
    const { turn, toolCall, actor } = attributions().get(cause) ?? UNPLACED;
    // A loop, because rest and spread take longer than parsing does.
    const event: Record<string, unknown> = { id, kind, time, turn, toolCall, actor, pid, outcome };
    for (const key in fields) if (key !== "cause" && key !== "__proto__") event[key] = fields[key];
    return event as RunEvent;
  }

  /** Picks the narrowest index for the filter. The rows may still include events that it rejects. */
  function candidateRows(filter: EventFilter): Iterable<EntryRow> {
    const after = filter.after ? ordinalOf(filter.after) : 0;
    if (filter.turn !== undefined || filter.toolCall !== undefined) {
      const placed =
        filter.turn === undefined ? attributions() : (attributionsByTurn().get(filter.turn) ?? []);
      const causes = [...placed].filter(([, attribution]) => matchesAttribution(attribution, filter));
      return mergeInOrder(
        causes.map(([cause]) => entryRows(db, extent, "event", { having: ["cause", cause], after })),
      );
    }
    if (!filter.kinds) return entryRows(db, extent, "event", { after });
    const kinds = [...new Set(filter.kinds), ...(filter.kinds.some(isPackedKind) ? [SEGMENT] : [])];
    return mergeInOrder(
      kinds.map((kind) => entryRows(db, extent, "event", { having: ["kind", kind], after })),
    );
  }

  return {
    run,
    turns,
    messages: (options) => (options?.sideRequests ? messages() : conversation()),
    tools: all("tool"),
    calls,
    call: (id) => callsById().get(id),
    result: (callId) => results().get(callId),
    sideRequests: all("sideRequest"),
    *events<Kind extends EventKind>(filter: EventFilter<Kind> = {}) {
      for (const [, body] of candidateRows(filter)) {
        const event = toEvent(body);
        if (filter.kinds && !filter.kinds.includes(event.kind as Kind)) continue;
        if (matchesAttribution(event, filter)) yield event as EventOf<Kind>;
      }
    },
    event(id) {
      if (!/^e[1-9]\d*$/.test(id)) return undefined;
      const [row] = entryRows(db, extent, "event", { after: ordinalOf(id) - 1, firstPage: 1 });
      return row?.[0] === ordinalOf(id) ? toEvent(row[1]) : undefined;
    },
    snapshots,
    versions: all("version"),
    terminal: () => values("terminal"),
    blob: (hash) => blobs.blob(hash),
  };
}
