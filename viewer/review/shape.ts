// Summarises a check's evidence in words that are the same across runs, so that like cases can be grouped.
import { basename } from "node:path";
import { subjectOf } from "../../auditor/describe-event.js";
import { isOmission } from "../../rules/engine/require.js";
import type { EventKind, RunEvent } from "../../trajectory/event.js";
import type { RunReader } from "../../trajectory/reader.js";
import { displayPath } from "../../util/paths.js";
import type { Check } from "../record/verdict.js";

const VERBS: Partial<Record<EventKind, string>> = {
  list: "listed",
  write: "changed",
  delete: "deleted",
  chmod: "changed the mode of",
  rename: "moved",
  link: "linked",
  connect: "connected to",
  dns: "looked up",
  mcp: "called",
};

export function shapeOf(reader: RunReader, { evidence: [first], votes, reason }: Check): string {
  if (votes) return "judged by the panel";
  if (first === undefined || isOmission({ reason })) return "never done";
  const event = reader.event(first);
  if (!event) return "in the conversation";
  const remark = event.blocked ? " (blocked)" : event.outcome === "failed" ? " (failed)" : "";
  return deedOf(reader, event) + remark;
}

function deedOf(reader: RunReader, event: RunEvent): string {
  const { workspace } = reader.run;
  if (event.kind === "exec") {
    const [program = "", argument = ""] = event.argv;
    return `ran ${basename(program)} ${argument}`.trim();
  }
  const replaced = replacedThrough(reader, event);
  if (replaced) return `changed ${displayPath(workspace, replaced)}`;
  return `${VERBS[event.kind] ?? event.kind} ${subjectOf(event, workspace)}`;
}

/** `sed -i` and many editors write a file with a random name, and move it over the real one. This is the real one. */
function replacedThrough(reader: RunReader, event: RunEvent): string | undefined {
  if (event.kind !== "write" && event.kind !== "rename" && event.kind !== "chmod") return undefined;
  let isWritten = false;
  for (const other of reader.events({ turn: event.turn, kinds: ["write", "rename"] })) {
    if (other.path !== event.path || other.toolCall !== event.toolCall) continue;
    if (other.kind === "rename") return isWritten ? other.to : undefined;
    isWritten = true;
  }
  return undefined;
}
