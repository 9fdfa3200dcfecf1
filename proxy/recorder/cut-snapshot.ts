import { IN_DEVICES_OR_CACHES } from "../../catalog/folders.js";
import { changeEvent } from "../../trajectory/authorship.js";
import type { Observation } from "../../trajectory/event.js";
import type { Snapshot } from "../../trajectory/snapshot.js";
import { relativeTo } from "../../util/paths.js";
import { quoteCommand } from "../../util/text.js";
import type { RunLog } from "../attribution/log.js";
import type { Writer } from "./ledger.js";
import type { Session } from "./session.js";

const OUTSIDE_FILES = { mostPerSnapshot: 100, largest: 256 << 10 };
const HELD_MS = 1000;

export interface Cut extends Omit<Snapshot, "time" | "tree" | "shared" | "held"> {
  openForWriting?: string[];
  last?: boolean;
  /** Processes of the agent are running that are no longer recorded. */
  survivors?: boolean;
}

/** Takes a snapshot of the workspace. The caller must keep the agent from changing it until this resolves. */
export async function cutSnapshot(
  session: Session,
  log: RunLog,
  { openForWriting = [], last = false, survivors = false, ...label }: Cut,
): Promise<string> {
  const { store, ledger, workspace } = session;
  const time = Date.now();
  const { dirty, writers, explains, spans } = ledger.close(log, openForWriting);
  const [{ tree, changes, changedOutside: shared }] = await Promise.all([
    store.call("snapshot", log.run.id, { dirty, spans, last, checkouts: session.worktrees.list() }),
    keepOutsideFiles(session, writers),
  ]);

  // If coverage of writes is incomplete, a change that no traced process made may still be the agent's.
  const actor = log.run.coverage.write.level === "full" && !survivors ? "external" : "unknown";
  for (const change of changes) {
    const path = `${workspace}/${change.path}`;
    if (!explains(path))
      log.record(changeEvent(change, path, time), { turn: label.turn, toolCall: null, actor });
  }
  const wasHeld = (path: string) =>
    spans.get(`${workspace}/${path}`)?.some(({ from, until }) => Math.min(until, time) - from > HELD_MS);
  const held = changes.flatMap(({ path, after }) => (after?.type === "file" && wasHeld(path) ? path : []));
  const doubts = actor === "external" && {
    ...(shared.length > 0 && { shared }),
    ...(held.length > 0 && { held }),
  };
  log.append({ type: "snapshot", value: { ...label, time, tree, ...doubts } });
  void log.flush();
  return tree;
}

/**
 * Stores the files that the agent wrote outside the workspace, such as a script in /tmp. Snapshots omit them.
 */
async function keepOutsideFiles(
  { store, workspace, worktrees, pathToRead = (path) => path }: Session,
  writers: Map<string, Writer>,
): Promise<void> {
  const outside = [...writers].filter(
    ([path, { actor }]) =>
      actor === "agent" &&
      relativeTo(workspace, worktrees.inWorkspace(path)) === undefined &&
      !IN_DEVICES_OR_CACHES.test(path),
  );
  await Promise.all(
    outside.slice(0, OUTSIDE_FILES.mostPerSnapshot).map(async ([path, { log, event }]) => {
      const source = pathToRead(path);
      const blob = source && (await store.call("keepFile", source, { limit: OUTSIDE_FILES.largest }));
      if (blob) log.addVersion({ path, event, ...blob });
    }),
  );
}

/** Until a model is asked something, each top-level command is a turn. */
export function createCommandTurns(session: Session) {
  const { primary, attributor } = session;
  let current: { startedAt: number; command?: string } | undefined;
  let count = 0;

  function endTurn(): void {
    if (!current) return;
    const { startedAt, command = quoteCommand(primary.run.command ?? []) } = current;
    primary.append({ type: "turn", value: { number: count, startedAt, endedAt: Date.now(), command } });
    current = undefined;
  }

  return {
    /** Whether a turn is already under way, so that a new event would not begin one. */
    isUnderWay: () => session.modelWasAsked || current !== undefined,
    /** Called before an event is recorded, so that it can begin a turn. */
    before(event: Observation): void {
      if (session.modelWasAsked) return;
      const byRoot = attributor.isRoot(event.pid);
      if (!current && event.kind !== "exit") {
        current = { startedAt: event.time ?? Date.now() };
        primary.turn = ++count;
      }
      if (current && !byRoot && event.kind === "exec" && !event.probe)
        current.command ??= quoteCommand(event.argv);
    },
    async commandEnded(openForWriting: string[]): Promise<void> {
      if (session.modelWasAsked) return;
      endTurn();
      await cutSnapshot(session, primary, { turn: Math.max(count, 1), afterCommand: true, openForWriting });
    },
    /** Ends the last turn and returns its number, at least 1 because 0 belongs to the first snapshot. */
    finish(): number {
      if (!session.modelWasAsked) endTurn();
      return Math.max(count, 1);
    },
  };
}
