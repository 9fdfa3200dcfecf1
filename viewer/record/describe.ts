import type { RunEvent } from "../../trajectory/event.js";
import type { Run } from "../../trajectory/run.js";
import { oneLine, quoteCommand } from "../../trajectory/text.js";

const SHORTEST_TITLE = 24;

/** The file that an event is about: for a rename or link, the new name. */
export function subjectPath(event: RunEvent): string | undefined {
  if (event.kind === "exec") return undefined;
  return "to" in event ? event.to : "path" in event ? event.path : undefined;
}

/** The task's first line, or its first few where that one is too short to say much. */
export function titleOf(run: Pick<Run, "task" | "source" | "command" | "agent">): string {
  const text = (
    run.task ||
    run.source?.instanceId ||
    quoteCommand(run.command ?? []) ||
    run.source?.file ||
    run.agent
  ).trim();
  const end = text.indexOf("\n", SHORTEST_TITLE);
  return oneLine(
    text
      .slice(0, end < 0 ? undefined : end)
      .slice(0, 1000)
      .replace(/\s+/g, " "),
    200,
  );
}

export const labelPairs = (labels: Run["labels"]) => Object.entries(labels).map((pair) => pair.join("="));
