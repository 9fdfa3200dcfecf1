import { redactorFor } from "../trajectory/redact.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import { canonicalJson } from "./chain.js";
import { keepFingerprints, learnFromLog } from "./run-secrets.js";
import { entriesOf } from "./save.js";
import { scrubRun } from "./scrub.js";
import type { Store } from "./store.js";

/**
 * Appends what a longer reading of the same log adds to a stored run. Turns and snapshots that changed are
 * restated. Nothing is rewritten, unless the new part gives away a secret that the old part holds.
 */
export function extendTrajectory(store: Store, id: string, grown: Trajectory): void {
  store.transaction(() => {
    const stored = store.reader(id);
    const redactor = redactorFor(stored);
    learnFromLog(redactor, grown);
    const storedEvents = [...stored.events()];
    const inferredCalls = new Set(storedEvents.map(({ toolCall }) => toolCall));
    const newEvents = grown.events.filter(({ toolCall }) => !inferredCalls.has(toolCall));
    const eventIds = new Map(
      newEvents.map((event, index) => [event.id, `e${storedEvents.length + index + 1}`]),
    );
    const changed = <Item>(items: Item[], before: readonly Item[]) =>
      items.filter((item, index) => canonicalJson([item]) !== canonicalJson([before[index] ?? null]));

    const addition: Trajectory = {
      ...grown,
      turns: changed(grown.turns, stored.turns()),
      messages: grown.messages.slice(stored.messages().length),
      tools: grown.tools.slice(stored.tools().length),
      calls: grown.calls.slice(stored.calls().length),
      results: grown.results.filter(({ toolCall }) => !stored.result(toolCall)),
      sideRequests: grown.sideRequests.slice(stored.sideRequests().length),
      events: newEvents.map((event) => ({ ...event, id: eventIds.get(event.id) ?? event.id })),
      snapshots: changed(grown.snapshots, stored.snapshots()),
      versions: grown.versions
        .filter(({ event }) => eventIds.has(event))
        .map((version, index) => ({
          ...version,
          id: `v${stored.versions().length + index + 1}`,
          event: eventIds.get(version.event) ?? version.event,
        })),
    };
    const { id: _, labels: __, ...facts } = grown.run;
    const run = { ...facts, task: stored.run.task ?? facts.task, warnings: facts.warnings ?? [] };
    for (const bytes of grown.blobs.values()) store.blobs.put(bytes);
    // Number new causes from the count of events, which no existing cause can exceed.
    store.append(
      id,
      redactor.value([{ type: "run", value: run }, ...entriesOf(addition, storedEvents.length)]),
    );
    const fingerprints = redactor.fingerprints();
    const hasLearned = fingerprints.secrets.length > (stored.fingerprints?.()?.secrets.length ?? 0);
    keepFingerprints(store, id, fingerprints);
    // Do not scrub a run that has a decision, whose hash someone may have signed. `proctor redact` still can.
    if (hasLearned && !store.latest(id, "decision")) scrubRun(store, id, redactor);
  });
}
