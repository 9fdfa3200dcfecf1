import { Worker } from "node:worker_threads";
import { packagePath } from "../util/package.js";
import { findRunRow } from "./runs.js";
import type { Store } from "./store.js";
import { alterationOf, checkAssessments, keptAnswer, startCheck } from "./verify.js";

/** A record of fewer entries is checked sooner than a thread starts. */
const LONG_RECORD = 20_000;
/** How long a finished check waits for the caller to ask again. */
const COLLECT_MS = 1000;

export type Verifier = (run: string, polling: boolean) => { verifying?: true; altered?: string };

type Check = "running" | Error | { problem?: string; expires: number };

/**
 * `alterationOf` without contents, for a server that must go on answering: a long record is checked on another
 * thread, and the answer is `verifying` until then. If the store has changed meanwhile, as it does all the time
 * while another run records, the result is given once, and the next question starts a new check.
 */
export function backgroundVerifier(store: Store): Verifier {
  const checks = new Map<string, Check>();

  function start(id: string): void {
    checks.set(id, "running");
    const keep = startCheck(store, id);
    const options = { workerData: { folder: store.folder, id }, execArgv: [] };
    new Worker(packagePath("dist/bundle/verify-worker.cjs"), options)
      .on("message", (found) => {
        checks.set(id, { problem: keep(found).problem, expires: performance.now() + COLLECT_MS });
      })
      .on("error", (error) => checks.set(id, error))
      .unref();
  }

  return (run, polling) => {
    const row = findRunRow(store.db, run);
    const check = checks.get(row.id);
    if (check !== "running") checks.delete(row.id);
    if (check instanceof Error) throw check;
    if (row.length < LONG_RECORD || keptAnswer(store, row.id, polling))
      return { altered: alterationOf(store, row.id, { contents: false, polling }) };
    if (check === "running") return { verifying: true };
    if (check && performance.now() < check.expires)
      return { altered: check.problem ?? checkAssessments(store, row).problem };
    start(row.id);
    return { verifying: true };
  };
}
