import type { Place } from "../../rules/match/globs.js";
import type { TaskFacts } from "../../trajectory/cheating.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { laterHistory } from "./history.js";

/** The agent waits for this. */
const TIME_ALLOWED_MS = 1500;

/** Learns what the cheating detectors need and events cannot tell. What takes too long is left out. */
export async function collectTaskFacts(
  place: Place,
  rules: AuditSettings["rules"] = [],
): Promise<TaskFacts | undefined> {
  const hasPolicy = rules.some(({ text }) => text.includes("cheating"));
  const files = hasPolicy ? await import("./policy-files.js") : undefined;
  const signal = AbortSignal.timeout(TIME_ALLOWED_MS);
  const [history, named] = await Promise.all([
    laterHistory(place.workspace, signal),
    files?.policyFiles(rules, place, signal),
  ]);
  const facts = { ...(history && { history }), ...named };
  return Object.keys(facts).length > 0 ? facts : undefined;
}
