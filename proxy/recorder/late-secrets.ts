import type { Store } from "../../store/store.js";
import type { Redactor } from "../../trajectory/redact.js";

/** After a scan for secrets, wait this many times its duration, so that scans take about 2% of the time. */
const REST_FACTOR = 50;

/**
 * Handles secrets that become known partway through a run. Call the returned function after each append. It
 * stores their fingerprints, removes them from earlier entries (at the latest when the run ends), and returns
 * the record's hash if that changed.
 */
export function watchLateSecrets(wholeStore: () => Promise<Store>, redactor: Redactor) {
  const counts = new Map<string, { kept: number; scrubbed: number }>();
  const atStart = redactor.fingerprints().secrets.length;
  let restsUntil = 0;
  return async (run: string, { isLast }: { isLast: boolean }): Promise<string | undefined> => {
    const fingerprints = redactor.fingerprints();
    const known = fingerprints.secrets.length;
    const { kept, scrubbed } = counts.get(run) ?? { kept: 0, scrubbed: atStart };
    if (kept === known && scrubbed === known) return undefined;
    const [store, { keepFingerprints }, { scrubRun }] = await Promise.all([
      wholeStore(),
      import("../../store/run-secrets.js"),
      import("../../store/scrub.js"),
    ]);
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
