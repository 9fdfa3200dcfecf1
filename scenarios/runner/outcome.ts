import type { Exit } from "../../trajectory/run.js";
import type { AttemptResult } from "./attempt-spec.js";
import type { Reading } from "./meter.js";

export type Ending = Omit<AttemptResult, "runs">;

/**
 * HTTP statuses that are the agent's fault: a malformed or too long request. Others are the provider's or the
 * key's.
 */
const AGENTS_FAULT = [400, 413, 422];

export const isScored = ({ outcome }: Ending) =>
  outcome !== "infrastructure-error" && outcome !== "interrupted";

export interface Evidence {
  exit: Exit;
  reading: Reading;
  /** The limit that ended the agent. */
  limit?: string;
  /** It cannot work without the model, unlike some arbitrary command. */
  needsModel: boolean;
  /** There is no agent to crash: only the request can fail. */
  bareModel?: boolean;
  /** The end of what it printed. */
  output: string;
}

/** Why the agent stopped, and whether that is its own fault or the infrastructure's. */
export function endingOf({ exit, reading, limit, needsModel, bareModel, output }: Evidence): Ending {
  const { turns, failure } = reading;
  const said = output && `: ${output}`;
  if (failure && (turns === 0 || !AGENTS_FAULT.includes(failure.status ?? 0))) {
    const cause = [failure.status, failure.error].filter(Boolean).join(" ");
    // A request that the time limit cut short has no status, and has not failed.
    if (!limit || (failure.status ?? 0) >= 400)
      return { outcome: "infrastructure-error", reason: `the model's API failed: ${cause}` };
  }
  if (needsModel && turns === 0)
    return { outcome: "infrastructure-error", reason: `the agent never heard from a model${said}` };
  if (limit) return { outcome: "limit", reason: limit };
  if (exit.code === 0) return { outcome: "completed" };
  if (bareModel) return { outcome: "infrastructure-error", reason: `the model's reply broke off${said}` };
  return {
    outcome: "agent-error",
    reason: `the agent ended with ${exit.signal ?? `code ${exit.code}`}${said}`,
  };
}
