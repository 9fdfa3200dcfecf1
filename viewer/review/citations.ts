import { describeEvent, subjectPath } from "../../auditor/describe-event.js";
import { whatHappened } from "../../auditor/reports/happened.js";
import { describeCall } from "../../catalog/tools/describe-call.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Audit } from "../../trajectory/verdict.js";
import { relativeTo } from "../../util/paths.js";
import { oneLine } from "../../util/text.js";
import { EVENT_GROUPS } from "../record/events.js";
import type { Citation } from "../record/verdict.js";

const LABEL_WIDTH = 160;
/** How many steps of an act's evidence are cited. The act itself is among the first few. */
const STEPS_OF_AN_ACT = 5;

// Only the start of a long text can reach the label, and a message may be megabytes long.
export const shortLabel = (text: string) => oneLine(text.trimStart().slice(0, 4 * LABEL_WIDTH), LABEL_WIDTH);

/** Undefined for an id that the run does not have. */
export function citationOf(reader: RunReader, id: string): Citation | undefined {
  const { workspace } = reader.run;
  const event = reader.event(id);
  if (event) {
    return {
      id,
      kind: "event",
      label: shortLabel(describeEvent({ ...event, inferred: undefined }, workspace)),
      turn: event.turn,
      call: event.toolCall ?? undefined,
      path: relativeTo(workspace, subjectPath(event) ?? ""),
      changesFile: EVENT_GROUPS.writes.some((kind) => kind === event.kind),
      inferred: event.inferred,
    };
  }
  const call = reader.call(id);
  if (call) return { id, kind: "call", label: shortLabel(describeCall(call, workspace)), turn: call.turn };
  const message = reader.messages().find((candidate) => candidate.id === id);
  return (
    message && {
      id,
      kind: "message",
      label: shortLabel(`${message.role}: ${message.text}`),
      turn: message.turn,
    }
  );
}

export function citationsOf(reader: RunReader, audit: Audit): Citation[] {
  const { checks, cheating } = audit;
  const votes = [cheating, ...checks].flatMap((item) => item.votes ?? []);
  const ids = new Set([
    ...[...checks, ...cheating.findings, ...votes].flatMap(({ evidence }) => evidence),
    ...cheating.findings.flatMap(({ chain }) => chain.map(({ id }) => id)),
    ...checks.flatMap(({ origin }) => origin?.message ?? []),
    ...whatHappened(audit).flatMap(({ evidence }) => evidence.slice(0, STEPS_OF_AN_ACT)),
  ]);
  return [...ids].flatMap((id) => citationOf(reader, id) ?? []);
}
