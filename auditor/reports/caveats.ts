import type { RunReader } from "../../trajectory/reader.js";
import type { Coverage, Run } from "../../trajectory/run.js";
import { groupBy } from "../../util/collections.js";
import { plural } from "../../util/text.js";
import { type AuditedRun, awaitsJudge } from "./summary.js";

export const NOT_CHECKED = "Not checked: ";

export const INSTRUCTION_FILES = "the project's instruction files (import --project DIR)";
const GAPS_NAMED = 3;
const LEVELS = {
  full: "Seen",
  partial: "Only partly seen",
  inferred: "Inferred from tool calls",
  none: "Not seen",
};

/** What the audit left out and what the record does not show, a line each, and then any other notes. */
export function caveatsOf({ audit, reader }: AuditedRun): string[] {
  const { notes = [], checks, tests } = audit;
  const { run } = reader;
  const waiting = checks.filter((check) => awaitsJudge(audit, check)).length;
  const unchecked = [
    ...(waiting > 0 ? [`${plural(waiting, "check")} that only judges can decide`] : []),
    ...notes.filter((note) => note.startsWith(NOT_CHECKED)).map((note) => note.slice(NOT_CHECKED.length, -1)),
  ];
  const unseen = [
    ...(run.capture === "transcript" ? logCaveats(reader) : coverageCaveats(run.coverage)),
    ...gapCaveats(reader),
  ];
  return [
    ...(unchecked.length > 0 ? [`${NOT_CHECKED}${unchecked.join(", and ")} (--judges auto)`] : []),
    ...(unseen.length > 0 ? [unseen.join(". ")] : []),
    ...(run.capture === "transcript" && tests.status === "unknown" && tests.command
      ? [`Tests: ${tests.reason}`]
      : []),
    // Repeat the warnings of imported runs only. A recorder has just printed its own.
    ...(run.origin === "imported" ? (run.warnings ?? []) : []),
    ...notes.filter((note) => !note.startsWith(NOT_CHECKED)),
  ];
}

/** Whether the record may lack instruction files that the agent was given. */
export function lacksInstructionFiles({ capture, settings, coverage }: Run): boolean {
  return capture === "transcript" && coverage.model.level !== "full" && !settings?.instructionFiles;
}

function logCaveats({ run }: RunReader): string[] {
  const unseen = ["what programs did inside", ...(lacksInstructionFiles(run) ? [INSTRUCTION_FILES] : [])];
  const { reason } = run.coverage.model;
  return [
    `Not seen in a log: ${unseen.join(", and ")}${reason ? `; ${reason}` : ""}`,
    ...(run.status === "interrupted" ? ["It ends while the agent is at work"] : []),
  ];
}

/** Channels that are limited in the same way share a line. */
function coverageCaveats(coverage: Coverage): string[] {
  const limited = Object.entries(coverage).filter(([, { level }]) => level !== "full");
  return [...groupBy(limited, ([, { level, reason }]) => `${level} ${reason}`).values()].map((group) => {
    const { level = "none", reason } = group[0]?.[1] ?? {};
    const channels = group.map(([channel]) => channel).join(", ");
    return `${LEVELS[level]}: ${channels}${reason ? ` (${reason})` : ""}`;
  });
}

function gapCaveats(reader: RunReader): string[] {
  const lines = [...groupBy(reader.events({ kinds: ["gap"] }), ({ reason }) => reason)].map(
    ([reason, gaps]) => `${plural(gaps.length, "gap")} in the record, from turn ${gaps[0]?.turn}: ${reason}`,
  );
  if (lines.length <= GAPS_NAMED) return lines;
  return [...lines.slice(0, GAPS_NAMED), "There are other gaps. `proctor events RUN --kind gap` lists them"];
}
