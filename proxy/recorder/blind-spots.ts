import type { ToolResult } from "../../trajectory/conversation.js";
import type { OpenCall } from "../attribution/open-calls.js";
import type { Intake } from "./intake.js";
import type { Session } from "./session.js";

/** Returns a function that adds, marked as inferred, what a finished call did where capture cannot see. */
export function createBlindSpotFiller({ primary, attributor }: Session, intake: Intake, startFolder: string) {
  const portable = primary.run.capture === "portable";
  let cwd = startFolder;

  return async (open: OpenCall, result: ToolResult | undefined): Promise<void> => {
    if (!portable && !open.handedOffBy) return;
    const infer = await (await import("../../formats/infer/events.js")).loadInference();
    // The real command line, because an agent may wrap each command in `docker exec` without saying so.
    const call = portable
      ? open.call
      : { ...open.call, name: "bash", input: { command: open.handedOffBy?.join("\n") } };
    const inferred = infer(call, result, { cwd, home: primary.run.home, remoteOnly: !portable });
    for (const observation of inferred.observations) intake.record(observation, open);
    if (attributor.adapter.keepsFolder) cwd = inferred.cwd;
  };
}
