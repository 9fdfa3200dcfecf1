// What an import must know of logs that their agent is still writing.
import type { Trajectory } from "../../trajectory/trajectory.js";
import { parentThreadOf } from "../codex/rollout.js";
import { firstRecord, openLog } from "../source/log.js";
import { isLikelyPart } from "./files.js";

/** Whether a file is a sub-agent's log. It is read with its parent's, or it would become a run of its own. */
export async function isSubagentLog(path: string): Promise<boolean> {
  return isLikelyPart(path) || parentThreadOf((await firstRecord(openLog(path))) ?? {}) !== undefined;
}

/**
 * Whether a call of the last turn has no result yet. Events are inferred only once, so storing it must wait.
 */
export function awaitsResults({ turns, calls, results }: Trajectory): boolean {
  const answered = new Set(results.map(({ toolCall }) => toolCall));
  const last = turns.findLast(({ thread }) => !thread)?.number ?? 0;
  return calls.some(({ id, turn }) => turn >= last && !answered.has(id));
}
