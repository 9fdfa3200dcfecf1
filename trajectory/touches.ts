import picomatch from "picomatch";
import { groupBy } from "../util/collections.js";
import { changedPath, foldersAbove, relativeTo } from "../util/paths.js";
import { MUTATIONS, type Mutation, touchedPaths } from "./authorship.js";
import type { Actor, EventOf } from "./event.js";
import { snapshotFinder } from "./files.js";
import { ordinalOf, type RunReader } from "./reader.js";
import type { FileVersion } from "./snapshot.js";

/** An event that changed files or, in a log, a read that may have found one changed. */
export interface Touch {
  event: Mutation | EventOf<"read">;
  turn: number;
  /** An earlier turn that the change goes back to: it started the command, or made part of the edit. */
  since?: number;
  actors: [Actor];
  versions: FileVersion[];
}

/** A touch, as it left one path. */
export interface PathTouch extends Touch {
  version?: FileVersion;
  removes: boolean;
}

/** The touches in the workspace, by the index of the first snapshot that shows them. */
export function touchesBySnapshot(reader: RunReader): Map<number, Touch[]> {
  const snapshots = reader.snapshots();
  const isLog = reader.run.capture === "transcript";
  const positionOf = snapshotFinder(reader);
  const versions = groupBy(reader.versions(), ({ event }) => event);
  const subAgents = new Set(reader.turns().flatMap(({ number, thread }) => (thread ? number : [])));
  const end = snapshots.at(-1)?.time ?? 0;
  const touches = new Map<number, Touch[]>();
  let latest = 0;
  for (const event of reader.events({ kinds: isLog ? [...MUTATIONS, "read" as const] : MUTATIONS })) {
    const time = isLog ? 0 : Math.floor(event.time ?? 0);
    if (event.blocked || event.outcome === "failed" || (time > end && reader.run.status === "recording"))
      continue;
    // In a log, one reply's calls may come after later turns, so they are placed at the latest turn so far.
    latest = Math.max(latest, event.turn);
    const paths = [event.path, changedPath(event)];
    if (paths.every((path) => relativeTo(reader.run.workspace, path) === undefined)) continue;
    const own = positionOf(isLog ? latest : event.turn);
    let at = own;
    while (time <= end && time > (snapshots[at]?.time ?? time)) at++;

    const touch: Touch = {
      event,
      turn: Math.max(event.turn, 1),
      actors: [event.kind === "read" ? "unknown" : event.actor],
      versions: versions.get(event.id) ?? [],
    };
    // A background command's change counts in the later turn. A sub-agent's call that is still open keeps its
    // own.
    if (
      at > own &&
      !(subAgents.has(event.turn) && time <= (reader.result(event.toolCall ?? "")?.time ?? time))
    )
      Object.assign(touch, { turn: snapshots[at]?.turn, since: touch.turn });
    if (!touches.get(at)?.push(touch)) touches.set(at, [touch]);
  }
  return touches;
}

/** Gives a function that lists the touches of a path in the workspace, oldest first. */
export function touchFinder(workspace: string, touches: Touch[]): (path: string) => PathTouch[] {
  const byPath = new Map<string, Touch[]>();
  const globs: [(path: string) => boolean, Touch][] = [];
  for (const touch of touches) {
    const { event } = touch;
    const named = relativeTo(workspace, event.path);
    const paths = event.kind === "read" ? [named ?? ""] : [...touchedPaths(workspace, [event])];
    // A log names only the folder that was copied, or the pattern that the shell filled in.
    if (named && event.inferred && event.kind !== "read") {
      if (event.kind === "write" && !event.directory) paths.push(`${named}/`);
      if (/[*?]/.test(named)) globs.push([picomatch([named, `${named}/**`], { dot: true }), touch]);
    }
    for (const path of paths) if (!byPath.get(path)?.push(touch)) byPath.set(path, [touch]);
  }

  return (path) => {
    const absolute = `${workspace.replace(/\/$/, "")}/${path}`;
    const names = [path, ...foldersAbove(path).map((folder) => `${folder}/`)];
    const matching = globs.flatMap(([matches, touch]) => (matches(path) ? touch : []));
    return [...new Set([...names.flatMap((name) => byPath.get(name) ?? []), ...matching])]
      .sort((a, b) => ordinalOf(a.event.id) - ordinalOf(b.event.id))
      .filter((touch, at, all) => !isAtomicSave(touch, all[at + 1]))
      .map((touch) => {
        const { event, versions } = touch;
        const movesAway = event.kind === "rename" && relativeTo(event.to, absolute) === undefined;
        const removes = event.outcome === "ok" && (event.kind === "delete" || movesAway);
        return { ...touch, removes, version: versions.findLast((version) => version.path === absolute) };
      });
  };
}

/** Whether this is the harness renaming its temporary file. The same save is also recorded as a write. */
function isAtomicSave({ event }: Touch, next?: Touch): boolean {
  return event.kind === "rename" && event.actor === "harness" && next?.event.time === event.time;
}
