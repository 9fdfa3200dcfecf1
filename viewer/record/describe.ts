import type { RunEvent } from "../../trajectory/event.js";
import type { Run } from "../../trajectory/run.js";
import { oneLine } from "../../trajectory/text.js";

/** The file that an event is about: for a rename or link, the new name. */
export function subjectPath(event: RunEvent): string | undefined {
  if (event.kind === "exec") return undefined;
  return "to" in event ? event.to : "path" in event ? event.path : undefined;
}

export function titleOf({
  task,
  source,
  command,
  agent,
}: Pick<Run, "task" | "source" | "command" | "agent">): string {
  return oneLine(
    (task || source?.instanceId || command?.join(" ") || source?.file || agent).slice(0, 1000),
    200,
  );
}
