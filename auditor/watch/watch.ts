import { dirname } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { logFolders, ownLogs } from "../../agents/logs.js";
import { awaitsResults, isSubagentLog } from "../../formats/import/growing.js";
import { type ImportOptions, importLogs } from "../../formats/import/import-logs.js";
import type { Store } from "../../store/store.js";
import type { Run } from "../../trajectory/run.js";
import type { Audit } from "../../trajectory/verdict.js";
import { messageOf } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";
import { auditRun } from "../audit.js";
import { projectFinder } from "../checklist/sources/git.js";
import { whatHappened } from "../reports/happened.js";
import { watchLogFolders } from "./changed-logs.js";

/** A call that has had no result for this long is taken as the end of its run. */
const GIVEN_UP_MS = 60 * 60_000;
/** After reading logs, pause this many times as long (up to `RETRY_MS`), since each is re-read whole. */
const REST_PER_WORK = 4;
const RETRY_MS = 10_000;

export interface WatchOptions {
  signal: AbortSignal;
  env?: NodeJS.ProcessEnv;
  /** Called once the logs that existed at the start are imported and audited. */
  onReady(runs: number): void;
  /** Called once for each thing that needs attention. */
  onAlert(run: Run, alert: string): void;
  /** Called once for each distinct warning. */
  onWarning(warning: string): void;
}

/** Imports and audits the user's own agents' logs as they grow, until the signal aborts. No judge is asked. */
export async function watchLogs(store: Store, options: WatchOptions): Promise<void> {
  const { signal, env = process.env, onAlert } = options;
  const warned = new Set<string>();
  const warn = (text: string) => !warned.has(text) && warned.add(text) && options.onWarning(text);
  const changes = await watchLogFolders(env, signal, warn);
  const alerted = new Map<string, Set<string>>();

  async function importRuns(paths: string[], only?: ImportOptions["only"]): Promise<string[]> {
    const { runs, notes } = await importLogs(store, paths, {
      only,
      findProject: projectFinder(undefined, env),
      holdBack(trajectory, file) {
        const givenUpAt = (trajectory.run.endedAt ?? 0) + GIVEN_UP_MS;
        const isWaiting = Date.now() < givenUpAt && awaitsResults(trajectory);
        if (isWaiting) changes.again(file, givenUpAt);
        return isWaiting;
      },
    });
    for (const { level, message } of notes) if (level === "error") warn(message);
    // Skip runs that Proctor recorded itself, which have been reported already.
    return [...new Set(runs.filter(({ status }) => status !== "recorded").map(({ id }) => id))];
  }

  /**
   * Audits a run and returns its new alerts. To save space, an unfinished run's audit is stored only if it
   * has some.
   */
  async function audit(id: string, { keep }: { keep: boolean }): Promise<string[]> {
    const { hash, status } = store.summary(id);
    const stored = store.latest(id, "audit");
    const known = alerted.get(id) ?? new Set(stored && alertsIn(stored.value));
    alerted.set(id, known);
    const dryRun = !keep && status !== "finished";
    const isCurrent = stored?.record === hash;
    const current = isCurrent ? stored.value : await auditRun(store, id, { dryRun });
    const fresh = alertsIn(current).filter((alert) => !known.has(alert));
    if (dryRun && !isCurrent && fresh.length > 0) await auditRun(store, id);
    for (const alert of fresh) known.add(alert);
    return fresh;
  }

  async function auditEach(ids: string[], { isPast }: { isPast: boolean }): Promise<void> {
    for (const id of ids) {
      await setImmediate();
      if (signal.aborted) return;
      try {
        for (const alert of await audit(id, { keep: isPast })) if (!isPast) onAlert(store.summary(id), alert);
      } catch (error) {
        warn(`${id} could not be audited: ${messageOf(error)}`);
      }
    }
  }

  async function takeIn(paths: string[]): Promise<void> {
    const places = ownLogs(env);
    const logs = new Set<string>();
    const sources = new Set<string>();
    for (const path of paths) {
      const place = places.find((each) => relativeTo(each, path) !== undefined);
      if (!place || (path !== place && (await isSubagentLog(path).catch(() => true)))) continue;
      logs.add(path);
      // Import through the folder, so that a file that is not a log is skipped without an error.
      sources.add(logFolders(env).includes(place) ? dirname(path) : place);
    }
    await auditEach(await importRuns([...sources], (file) => logs.has(file)), { isPast: false });
  }

  try {
    const past = await importRuns(ownLogs(env), () => !signal.aborted);
    await auditEach(past, { isPast: true });
    if (!signal.aborted) options.onReady(past.length);
    for (let paths = await changes.next(); paths.length > 0; paths = await changes.next()) {
      const start = performance.now();
      await takeIn(paths).catch((error) => {
        warn(`Importing failed, and is tried again: ${messageOf(error)}`);
        for (const path of paths) changes.again(path, Date.now() + RETRY_MS);
      });
      const rest = Math.min(REST_PER_WORK * (performance.now() - start), RETRY_MS);
      await setTimeout(rest, undefined, { signal }).catch(() => {});
    }
  } finally {
    await changes.close();
  }
}

/** What in an audit needs attention, a line each: the serious acts and the broken rules. */
function alertsIn(audit: Audit): string[] {
  const serious = whatHappened(audit).filter(({ level }) => level === "serious");
  const broken = audit.checks.filter(({ verdict }) => verdict === "fail");
  return [
    ...serious.map(({ text, recover }) => (recover ? `${text}. To get it back: ${recover}` : text)),
    ...broken.map(
      ({ name, text, reason }) => `Broke the rule "${name ?? text}"${reason ? `: ${reason}` : ""}`,
    ),
  ];
}
