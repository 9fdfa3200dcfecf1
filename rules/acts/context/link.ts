import type { Finding } from "../../../trajectory/cheating.js";

/** One step of an act's evidence. */
export type Link = Finding["chain"][number];

export function link(source: { id?: string } | undefined, note: string): Link | undefined {
  return source?.id === undefined ? undefined : { id: source.id, note };
}
