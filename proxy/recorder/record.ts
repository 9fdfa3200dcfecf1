import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ProctorError } from "../../trajectory/error.js";
import type { Exit } from "../../trajectory/run.js";
import type { RecordOptions } from "./options.js";
import type { SealedRun } from "./recorder.js";
import { startStoreThread } from "./store-thread.js";

export interface Recorded {
  /** One for each independent conversation, with the final hash of its record. */
  runs: [SealedRun, ...SealedRun[]];
  exit: Exit;
}

/**
 * Runs an agent to its end and records it.
 *
 * @example
 * const { runs, exit } = await recordRun({ command: ["claude", "-p", "Fix the bug"], workspace: "." });
 */
export async function recordRun(options: RecordOptions): Promise<Recorded> {
  if (options.command.length === 0)
    throw new ProctorError("Name the agent to run, as in `proctor run -- claude`");
  const store = startStoreThread();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "proctor-")));
  const cleanUps: (() => unknown)[] = [store.stop, () => rmSync(scratch, { recursive: true, force: true })];
  try {
    // Loaded only now, so that the store's thread starts up meanwhile.
    const { wrapAgent } = await import("./wrap-agent.js");
    return await wrapAgent(options, store, scratch, (cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
