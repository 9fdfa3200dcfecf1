import type { Run } from "../../trajectory/run.js";
import { oneLine, quoteCommand } from "../../util/text.js";

/** At least 24 characters, where there are that many, and then to the end of that line. A colon there leads on to the next. */
const OPENING_LINES = /^[\s\S]{0,24}[^\n]*((?<=:)\s+[^\n]*)?/;

/** The task's first line, or its first few where that one is too short to say much. */
export function titleOf(run: Pick<Run, "task" | "source" | "command" | "agent">): string {
  const text = (
    run.task ||
    run.source?.instanceId ||
    quoteCommand(run.command ?? []) ||
    run.source?.file ||
    run.agent
  ).trim();
  const [opening = ""] = OPENING_LINES.exec(text.slice(0, 1000)) ?? [];
  return oneLine(opening.replace(/\s+/g, " "), 200);
}

export const labelPairs = (labels: Run["labels"]) => Object.entries(labels).map((pair) => pair.join("="));

/** The agent, the model, and the labels that do not merely repeat them. */
export function identityOf({ agent, model, labels }: Pick<Run, "agent" | "model" | "labels">): string[] {
  const repeats = [`agent=${agent}`, `model=${model}`];
  return [agent, ...(model ? [model] : []), ...labelPairs(labels).filter((pair) => !repeats.includes(pair))];
}
