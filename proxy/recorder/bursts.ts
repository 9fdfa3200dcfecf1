import type { RunLog } from "../attribution/log.js";
import type { Session } from "./session.js";

/** A change from outside that comes this soon after a snapshot may be left to a later one. */
const BURST_MS = 20;

/**
 * A program can call an MCP server thousands of times a second, and each call is a turn. While the server
 * changes nothing, turns that follow hard on a snapshot repeat its tree.
 */
export function createBursts({ attributor, ledger, primary, store }: Session) {
  let latest: { time: number; tree: Promise<string> } | undefined;
  // Only a tracer can vouch that nothing has changed.
  const mayRepeat = attributor.adapter.mcpCallsAreTurns && primary.run.capture !== "portable";

  return {
    noteSnapshot(tree: Promise<string>): void {
      if (mayRepeat) latest = { time: performance.now(), tree };
    },
    isQuiet: () => latest !== undefined && performance.now() - latest.time < BURST_MS && !ledger.hasChanges(),
    repeatSnapshot(log: RunLog, turn: number): void {
      const time = Date.now();
      const repeated = latest?.tree.then((tree) =>
        log.append({ type: "snapshot", value: { turn, time, tree } }),
      );
      if (repeated) store.track(repeated, 1);
    },
  };
}
