import type { Entry } from "../trajectory/entry.js";
import type { RunEvent } from "../trajectory/event.js";
import type { Redactor } from "../trajectory/redact.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import { newRunRedactor } from "./recording.js";
import { keepFingerprints, learnFromLog } from "./run-secrets.js";
import type { Store } from "./store.js";

/** Redacts and stores a whole run in one transaction. */
export function saveTrajectory(
  store: Store,
  trajectory: Trajectory,
  redactor: Redactor = newRunRedactor(store),
): void {
  learnFromLog(redactor, trajectory);
  // Redact both together, because the task may hold a secret that only a later command reveals as one.
  const { run, entries } = redactor.value({ run: trajectory.run, entries: [...entriesOf(trajectory)] });
  store.transaction(() => {
    for (const bytes of trajectory.blobs.values()) store.blobs.put(bytes);
    store.createRun(run);
    store.append(run.id, entries);
    keepFingerprints(store, run.id, redactor.fingerprints());
  });
}

/** Causes are numbered on from `lastCause`. */
export function* entriesOf(trajectory: Trajectory, lastCause = 0): Generator<Entry> {
  for (const value of trajectory.turns) yield { type: "turn", value };
  for (const value of trajectory.messages) yield { type: "message", value };
  for (const value of trajectory.tools) yield { type: "tool", value };
  for (const value of trajectory.calls) yield { type: "call", value };
  for (const value of trajectory.results) yield { type: "result", value };
  for (const value of trajectory.sideRequests) yield { type: "sideRequest", value };
  yield* eventEntries(trajectory.events, lastCause);
  for (const value of trajectory.snapshots) yield { type: "snapshot", value };
  for (const value of trajectory.versions) yield { type: "version", value };
}

export function* eventEntries(events: Iterable<RunEvent>, lastCause: number): Generator<Entry> {
  const causes = new Map<string, number>();
  for (const { turn, toolCall, actor, ...observed } of events) {
    const key = JSON.stringify([turn, toolCall, actor]);
    const cause = causes.get(key) ?? lastCause + causes.size + 1;
    if (!causes.has(key)) yield { type: "attribution", value: { cause, turn, toolCall, actor } };
    causes.set(key, cause);
    yield { type: "event", value: { ...observed, cause } };
  }
}
