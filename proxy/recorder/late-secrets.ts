import { keepFingerprints } from "../../store/run-secrets.js";
import { scrubRun } from "../../store/scrub.js";
import type { Store } from "../../store/store.js";
import type { Redactor } from "../../trajectory/redact.js";

/** While a run is recorded, searching its earlier entries gets at most a fiftieth of the time. */
const REST_FACTOR = 50;

/**
 * Gives a function to call after each append. It stores the fingerprints of new secrets and takes those secrets out
 * of the run's earlier entries, at the latest when the run ends. It returns the record's hash if that changed.
 */
export function watchLateSecrets(store: Store, redactor: Redactor) {
  const counts = new Map<string, { kept: number; scrubbed: number }>();
  const atStart = redactor.fingerprints().secrets.length;
  let restsUntil = 0;
  return (run: string, { isLast }: { isLast: boolean }): string | undefined => {
    const fingerprints = redactor.fingerprints();
    const known = fingerprints.secrets.length;
    const { kept, scrubbed } = counts.get(run) ?? { kept: 0, scrubbed: atStart };
    if (kept !== known) keepFingerprints(store, run, fingerprints);
    const start = performance.now();
    const isDue = scrubbed !== known && (isLast || start > restsUntil);
    counts.set(run, { kept: known, scrubbed: isDue ? known : scrubbed });
    if (!isDue) return undefined;
    const head = scrubRun(store, run, redactor);
    restsUntil = start + (performance.now() - start) * REST_FACTOR;
    return head;
  };
}
