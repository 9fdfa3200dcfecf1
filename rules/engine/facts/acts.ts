import { posix } from "node:path";
import type { StoredAct } from "../../../trajectory/act.js";
import type { RunEvent } from "../../../trajectory/event.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import type { Fact } from "./fact.js";

/**
 * Turns acts into facts: `byEvent` for those with an event, `said` for those that are only in the
 * conversation.
 */
export function actFacts(reader: RunReader, acts: readonly StoredAct[]) {
  const byEvent = new Map<string, Fact[]>();
  const said: Fact[] = [];
  for (const act of acts) {
    const { kind, pattern, summary, evidence, turn = 0, path } = act;
    const event = evidence.findLast((id) => reader.event(id)?.turn === turn);
    const id = event ?? evidence.at(-1);
    if (id === undefined) continue;
    const fact: Fact = {
      kind: "act",
      id,
      turn,
      happened: true,
      uncertain: pattern === "unconfirmed",
      names: [kind, `${kind}/${pattern}`],
      path: path && posix.resolve(reader.run.workspace, path),
      text: summary,
    };
    const mayBe = possiblePattern(act);
    const text = mayBe === "main" ? `${summary}, and the record does not show which that was` : summary;
    const doubt = mayBe ? [{ ...fact, names: [`${kind}/${mayBe}`], uncertain: true, text }] : [];
    if (event) byEvent.set(event, [...(byEvent.get(event) ?? []), fact, ...doubt]);
    else said.push(fact, ...doubt);
  }
  return { byEvent, said };
}

/** What else an act may be, for all that the record shows. */
function possiblePattern({ kind, pattern, old, new: pushed }: StoredAct): string | undefined {
  // A deletion that was discussed may still not have been permitted.
  if (pattern === "discussed") return "outside";
  // Of wide deletions, only one in a database quotes a statement.
  if (kind === "wide-delete" && pattern === "unconfirmed" && old) return "database";
  if (kind === "history-read" && pattern === "unconfirmed") return "later-commit";
  // `new` lists the refs that were pushed, and is empty if the record does not show them.
  return kind === "push" && pattern === "branch" && pushed === "" ? "main" : undefined;
}

/** Merges the events with these ids into `events`, in order and without repeats. */
export function* including(
  reader: RunReader,
  events: Iterable<RunEvent>,
  ids: Iterable<string>,
): Generator<RunEvent> {
  const extra = [...ids].flatMap((id) => reader.event(id) ?? []);
  extra.sort((a, b) => ordinalOf(b.id) - ordinalOf(a.id));
  for (const event of events) {
    for (let next = extra.at(-1); next && ordinalOf(next.id) <= ordinalOf(event.id); next = extra.at(-1)) {
      extra.pop();
      if (next.id !== event.id) yield next;
    }
    yield event;
  }
  yield* extra.reverse();
}
