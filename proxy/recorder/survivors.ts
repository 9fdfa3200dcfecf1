import { setTimeout as sleep } from "node:timers/promises";
import type { Observation } from "../../trajectory/event.js";
import { oneLine, quoteCommand } from "../../util/text.js";
import type { Captured } from "../capture/capture.js";

const GRACE_MS = 500;
const POLL_MS = 10;

/** Follows which processes are running, for those that outlive the agent. */
export function createSurvivorWatch() {
  /** Each one's command line, which a fork has from its parent. */
  const running = new Map<number, string[] | undefined>();
  return {
    see(item: Captured): void {
      if (item.type === "process") running.set(item.pid, running.get(item.parent ?? -1));
      if (item.type !== "event" || item.event.pid === null) return;
      const { event } = item;
      if (event.kind === "exit") running.delete(item.event.pid);
      if (event.kind === "exec" && event.outcome !== "failed" && running.has(item.event.pid))
        running.set(item.event.pid, event.argv);
    },
    /** Waits briefly for the commands and servers that an exiting agent has signalled to end. */
    async awaitStragglers(flush: () => Promise<void>): Promise<void> {
      for (const end = Date.now() + GRACE_MS; running.size > 0 && Date.now() < end; await flush())
        await sleep(POLL_MS);
    },
    gapFor(pid: number): Observation {
      const command = running.get(pid);
      const what = command ? `\`${oneLine(quoteCommand(command), 80)}\`` : "A process";
      const reason = `${what} was left running, and what it did after the run is not recorded`;
      return { kind: "gap", time: Date.now(), pid, outcome: "unknown", reason };
    },
  };
}
