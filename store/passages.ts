// The parts of a run that can be searched for.
import { commandOf } from "../catalog/tools/actions.js";
import type { RunEvent } from "../trajectory/event.js";
import type { RunReader } from "../trajectory/reader.js";
import { stringsIn } from "../util/json.js";

const EVENTS_PER_STEP = 20_000;

/** Search ranks: effects on files and hosts come first, and messages last. */
const RANKS = { effect: 0, command: 1, read: 2, message: 3 };

export interface Passage {
  id: string;
  turn: number;
  text: string;
  /** Lower ranks are shown first. */
  rank: number;
}

export const isEffect = ({ rank }: Passage) => rank === RANKS.effect;

export interface Progress {
  /** The head of the run's chain, once everything up to it is indexed. */
  head: string | null;
  messages: number;
  calls: number;
  event: string | null;
}

/** Adds the next passages after `done`, and returns how far that got. */
export function readPassages(
  reader: RunReader,
  done: Progress,
  head: string,
  add: (passage: Passage) => void,
): Progress {
  for (const { id, turn, text } of reader.messages().slice(done.messages))
    add({ id, turn, text, rank: RANKS.message });
  for (const call of reader.calls().slice(done.calls)) {
    const text = commandOf(call) ?? `${call.name} ${stringsIn(call.input).join(" ")}`;
    add({ id: call.id, turn: call.turn, text, rank: RANKS.command });
  }
  const progress = { ...done, head: null, messages: reader.messages().length, calls: reader.calls().length };
  let count = 0;
  for (const event of reader.events({ after: done.event ?? undefined })) {
    if (count++ === EVENTS_PER_STEP) return progress;
    if (event.actor !== "harness")
      add({ id: event.id, turn: event.turn, text: textOfEvent(event), rank: rankOf(event) });
    progress.event = event.id;
  }
  return { ...progress, head };
}

function rankOf({ kind }: RunEvent): number {
  if (kind === "read" || kind === "list") return RANKS.read;
  return kind === "exec" ? RANKS.command : RANKS.effect;
}

function textOfEvent(event: RunEvent): string {
  if (event.kind === "exec") return event.probe ? "" : event.argv.join(" ");
  if (event.kind === "connect") {
    const { url, host, address, port } = event;
    const places = [host, address].map((name) => (name && port ? `${name}:${port}` : name));
    return [...new Set([url, ...places])].filter(Boolean).join(" ");
  }
  if (event.kind === "dns") return event.host;
  if (event.kind === "mcp") return `${event.server} ${event.tool ?? event.method}`;
  const paths = "to" in event ? [event.path, event.to] : "path" in event ? [event.path] : [];
  return paths.join(" → ");
}
