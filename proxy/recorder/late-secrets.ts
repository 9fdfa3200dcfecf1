import { keepFingerprints } from "../../store/run-secrets.js";
import { scrubRun } from "../../store/scrub.js";
import type { Store } from "../../store/store.js";
import type { Redactor } from "../../trajectory/redact.js";

/** After a scan for secrets, wait this many times its duration, so that scans take about 2% of the time. */
const REST_FACTOR = 50;

/**
 * Handles secrets that become known partway through a run. Call the returned function after each append. It
 * stores their fingerprints, removes them from earlier entries (at the latest when the run ends), and returns
 * the record's hash if that changed. `atStart` is how many were known before the first entry.
 */
export function watchLateSecrets(store: Store, redactor: Redactor, atStart: number) {
  const counts = new Map<string, { kept: number; scrubbed: number }>();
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
