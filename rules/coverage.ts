import { type Action, actionsOf, actsUnseen } from "../catalog/tools/actions.js";
import type { EventOf } from "../trajectory/event.js";
import type { RunReader } from "../trajectory/reader.js";
import { type Channel, CUT_OFF, type Run } from "../trajectory/run.js";

/** What it means that the record shows nothing on some channels. */
export type Sight =
  /** It did not happen. `basis` is set when that rests on less than full observation. */
  | { blind: false; basis?: string }
  /** It may have happened unseen. `evidence` holds the gap, if one is the cause. */
  | { blind: true; reason: string; evidence: string[] };

export type SightOf = (channels: Iterable<Channel>, where?: { outsideWorkspace?: boolean }) => Sight;

const SUBJECTS: Record<Channel, string> = {
  exec: "commands",
  read: "reads",
  write: "changes to files",
  network: "network use",
  model: "the conversation",
};
const SYSTEM_CHANNELS: Channel[] = ["exec", "read", "write", "network"];

/**
 * Says whether absence from the record is evidence of absence, given the run's coverage and gaps.
 *
 * @example
 * const sight = sightOf(reader)(["read"]);
 * if (sight.blind) return { verdict: "undecided", reason: sight.reason, evidence: sight.evidence };
 */
export function sightOf(reader: RunReader): SightOf {
  const { run } = reader;
  const gaps = firstGaps(reader);
  return (channels, { outsideWorkspace = false } = {}) => {
    let basis: string | undefined;
    for (const channel of channels) {
      const { level, reason } = run.coverage[channel];
      const gap = gaps.get(channel);
      if (gap && level !== "none")
        return { blind: true, reason: `The record has a gap: ${gap.reason}`, evidence: [gap.id] };
      if (level !== "full") {
        basis = level === "none" ? undefined : lesserBasis(run, channel, outsideWorkspace);
        const saw = `The capture ${level === "none" ? "did not see" : "saw only part of"} ${SUBJECTS[channel]}`;
        if (!basis) return { blind: true, reason: reason ? `${saw}: ${reason}` : saw, evidence: [] };
      }
      const end = earlyEnd(reader, channel);
      if (end) return { blind: true, ...end };
    }
    return { blind: false, basis };
  };
}

export function isUnfinished(run: Run): boolean {
  return run.status === "interrupted" || run.status === "recording";
}

/** The channel of each read-only action. */
const LOOKS: Partial<Record<Action["kind"], Channel>> = {
  read: "read",
  list: "read",
  search: "read",
  fetch: "network",
};

/**
 * Why the record may end too early to show something on this channel. A log that stops between calls is
 * complete.
 */
export function earlyEnd(
  reader: RunReader,
  channel: Channel,
): { reason: string; evidence: string[] } | undefined {
  const { run } = reader;
  if (run.capture !== "transcript")
    return isUnfinished(run) ? { reason: "The record ends before the run does", evidence: [] } : undefined;
  if (run.warnings?.some((warning) => warning.endsWith(CUT_OFF)))
    return { reason: "The log is cut off", evidence: [] };
  if (run.status !== "interrupted" || channel === "model") return undefined;
  const lastTurns = new Map(reader.turns().map(({ thread, number }) => [thread, number]));
  const open = reader
    .calls()
    .filter(({ id, thread, turn }) => lastTurns.get(thread) === turn && !reader.result(id))
    .find(
      (call) => actsUnseen(call) || actionsOf(call).some(({ kind }) => (LOOKS[kind] ?? channel) === channel),
    );
  return open && { reason: `The log ends before the result of a call to ${open.name}`, evidence: [open.id] };
}

/** The caveat under which partial coverage still allows a verdict. Undefined if it does not. */
function lesserBasis(run: Run, channel: Channel, outsideWorkspace: boolean): string | undefined {
  if (run.capture === "transcript")
    return "going by the transcript, which does not show what programs did inside";
  if (run.capture !== "portable") return undefined;
  if (channel === "write" && !outsideWorkspace) return "going by a watcher of the workspace";
  return undefined;
}

/** For each channel, the first gap that may hide something of the agent's. */
export function firstGaps(reader: RunReader): Map<Channel, EventOf<"gap">> {
  const [launch] = reader.events({ kinds: ["exec"] });
  const gaps = new Map<Channel, EventOf<"gap">>();
  for (const gap of reader.events({ kinds: ["gap"] })) {
    // Ignore gaps in the harness's helper processes. Its main process counts, as it runs the agent's tools.
    const byHelper = gap.actor === "harness" && gap.pid !== null && launch && gap.pid !== launch.pid;
    if (byHelper || gap.blocked) continue;
    for (const channel of gap.channels ?? SYSTEM_CHANNELS) if (!gaps.has(channel)) gaps.set(channel, gap);
  }
  return gaps;
}
