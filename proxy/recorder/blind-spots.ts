import type { ToolResult } from "../../trajectory/conversation.js";
import { handoffGap, handoffIn } from "../attribution/handoffs.js";
import type { OpenCall } from "../attribution/open-calls.js";
import type { Intake } from "./intake.js";
import type { Session } from "./session.js";

/** Returns a function that adds, marked as inferred, what a finished call did where capture cannot see. */
export function createBlindSpotFiller({ primary, attributor }: Session, intake: Intake, startFolder: string) {
  const portable = primary.run.capture === "portable";
  let cwd = startFolder;

  function ranElsewhere({ command, started }: OpenCall, result: ToolResult | undefined): boolean {
    const { adapter } = attributor;
    const startsEachCommand = adapter.shellOnly === true || adapter.isUnknown === true;
    return startsEachCommand && !!command && !started && result?.exitCode === 0;
  }

  return async (open: OpenCall, result: ToolResult | undefined): Promise<void> => {
    // A command that succeeded without starting a process must have run on a remote sandbox.
    if (!portable && ranElsewhere(open, result))
      intake.record(handoffGap("a remote shell", { time: Date.now(), pid: null }), open);
    if (!portable && !open.handedOffBy) return;
    const infer = await (await import("../../formats/infer/events.js")).loadInference();
    // The real command line, because an agent may wrap each command in `docker exec` without saying so.
    const call = portable
      ? open.call
      : { ...open.call, name: "bash", input: { command: open.handedOffBy?.join("\n") } };
    const inferred = infer(call, result, { cwd, home: primary.run.home, remoteOnly: !portable });
    for (const event of inferred.observations) {
      if ("path" in event && open.watched?.has(`${event.kind} ${event.path}`)) continue;
      intake.record(event, open);
      // Ignore the outcome, since a command that failed may still have done work in the outside service.
      const service = portable && handoffIn({ ...event, outcome: "unknown" });
      if (service) intake.record(handoffGap(service, event), open);
    }
    if (attributor.adapter.keepsFolder) cwd = inferred.cwd;
  };
}
