import { type AuditOptions, earlierRuns } from "../../auditor/audit.js";
import { latestAudit } from "../../auditor/review/decisions.js";
import { importRuns, packRuns } from "../../store/bundle/transfer.js";
import type { Store } from "../../store/store.js";
import { sha256 } from "../../trajectory/ids.js";
import type { Audit } from "../../trajectory/verdict.js";
import { ProctorError } from "../../util/error.js";
import { type CoordinatorOptions, startCoordinator } from "./coordinator.js";

type Options = CoordinatorOptions &
  Pick<AuditOptions, "settings" | "instructions" | "trust" | "adopt" | "onProgress">;

/** Has workers audit the runs, and keeps their verdicts. A call that was cut short is resumed by the next. */
export async function auditOnWorkers(
  store: Store,
  ids: string[],
  options: Options,
): Promise<PromiseSettledResult<Audit>[]> {
  const { settings, instructions, trust = false, adopt, signal, onProgress } = options;
  const keyOf = (id: string) =>
    `queue:audit:${sha256(JSON.stringify([id, settings, instructions, trust, adopt]))}`;
  const { submit, close } = await startCoordinator(store, options);
  let done = 0;

  const handOver = (id: string) =>
    submit({
      key: keyOf(id),
      async handOut() {
        const reader = store.reader(id);
        const runs = [...earlierRuns(store, reader), reader].map(({ run }) => run.id);
        // A worker sees every run as imported, so runs recorded here must be marked as trusted.
        const trusted = trust || reader.run.origin === "recorded";
        return {
          note: { kind: "audit", runs, settings, instructions, trust: trusted, adopt },
          files: await packRuns(store, runs),
        };
      },
      keep({ note, bundles }) {
        if (note.outcome !== "completed") throw new ProctorError(`${note.reason} (on ${note.worker})`);
        importRuns(store, [id], bundles, note.worker);
        store.cache.set(keyOf(id), "done");
      },
    });

  async function audit(id: string): Promise<Audit> {
    if (!store.cache.get(keyOf(id))) await handOver(id);
    const verdict = latestAudit(store, id);
    if (!verdict) throw new ProctorError("the worker sent no verdict");
    onProgress?.(`[${++done}/${ids.length}] audited ${id}`);
    return verdict;
  }

  const audits = await Promise.allSettled(ids.map(audit));
  // Clear the progress marks when finished, so that the same command audits again, as it does without a
  // queue.
  if (!signal?.aborted)
    store.transaction(() => {
      for (const id of ids) store.cache.set(keyOf(id), "");
    });
  await close();
  return audits;
}
