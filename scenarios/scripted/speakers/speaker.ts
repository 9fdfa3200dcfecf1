import type { ScriptedReply } from "../script.js";

export interface FullReply extends ScriptedReply {
  /** Unique among replies. */
  id: string;
  model: string;
  purpose?: string;
  usage: NonNullable<ScriptedReply["usage"]>;
}

/** Writes a reply in one wire format. */
export interface Speaker {
  body(reply: FullReply): object;
  /** The last event is the one that ends the reply. */
  events(reply: FullReply): object[];
  /** What follows the last event. */
  trailer?: string;
}

/** Splits a text in two, so that tests exercise the joining of streamed chunks. */
export function halves(text: string | undefined): string[] {
  const characters = [...(text ?? "")];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")].filter(Boolean);
}

export function callsWithIds({ id, calls = [] }: FullReply) {
  return calls.map((call, index) => ({ ...call, id: call.id ?? `call_${id}_${index}` }));
}

/** An event as a server-sent event. */
export function frame(event: object): string {
  return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}
