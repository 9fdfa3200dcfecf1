import { relativeTo } from "../util/paths.js";
import type { Actor, EventOf, Observation } from "./event.js";
import type { RunReader } from "./reader.js";
import { diffTrees, type TreeChange } from "./tree.js";

export const MUTATIONS = ["write", "delete", "rename", "link", "chmod"] as const;
const OTHER_ACTORS = ["external", "unknown", "harness"] as const;

export type Mutation = EventOf<(typeof MUTATIONS)[number]>;

export interface AuthoredChange extends TreeChange {
  /** Everyone who touched the path between the two snapshots. */
  actors: Actor[];
}

/** What the snapshot cut after `turn` changed, and who changed it. Empty for a turn that has no snapshot. */
export function authoredChanges(reader: RunReader, turn: number): AuthoredChange[] {
  const snapshots = reader.snapshots();
  const index = snapshots.findIndex((snapshot) => snapshot.turn === turn);
  const [previous, current] = [snapshots[index - 1], snapshots[index]];
  if (!previous || !current || previous.tree === current.tree) return [];

  // Turn 0 holds what happened after the first snapshot and before the first reply.
  const first = previous.turn === 0 ? 0 : previous.turn + 1;
  const touchedBy = (actor: Actor) => ({
    actor,
    paths: touchedPaths(reader.run.workspace, mutationsBy(reader, actor, first, turn)),
  });
  const others = OTHER_ACTORS.map(touchedBy).filter(({ paths }) => paths.size > 0);
  const candidates = others.length > 0 ? [touchedBy("agent"), ...others] : [];

  return [...diffTrees(reader, previous.tree, current.tree)].map((change) => {
    const actors = candidates.filter(({ paths }) => covers(paths, change.path)).map(({ actor }) => actor);
    // A write through a descriptor that was opened in an earlier turn has no event in this one.
    return { ...change, actors: actors.length > 0 ? actors : ["agent"] };
  });
}

function* mutationsBy(reader: RunReader, actor: Actor, first: number, last: number): Generator<Mutation> {
  for (let turn = first; turn <= last; turn++) yield* reader.events({ turn, actor, kinds: MUTATIONS });
}

/** Workspace paths, with a closing slash where a whole folder was moved or removed. */
export function touchedPaths(workspace: string, events: Iterable<Mutation>): Set<string> {
  const paths = new Set<string>();
  for (const event of events) {
    if (event.blocked || event.outcome === "failed") continue;
    const targets = event.kind === "link" ? [event.to] : [event.path];
    if (event.kind === "rename") targets.push(event.to);
    for (const target of targets) {
      const path = relativeTo(workspace, target);
      if (!path) continue;
      paths.add(path);
      if (event.kind === "rename" || event.kind === "delete") paths.add(`${path}/`);
    }
  }
  return paths;
}

export function covers(paths: Set<string>, path: string): boolean {
  return (
    paths.has(path) || [...path.matchAll(/\//g)].some(({ index }) => paths.has(path.slice(0, index + 1)))
  );
}

/** The event for a change that only two snapshots show. */
export function changeEvent({ before, after }: TreeChange, path: string, time: number | null): Observation {
  const common = { time, pid: null, outcome: "ok", path } as const;
  const directory = (after ?? before)?.type === "directory" || undefined;
  if (!after) return { kind: "delete", ...common, directory };
  const sameContents =
    before?.type === after.type &&
    "hash" in before &&
    "hash" in after &&
    (directory || before.hash === after.hash);
  if (sameContents) return { kind: "chmod", ...common, mode: after.mode };
  return { kind: "write", ...common, created: !before || undefined, directory };
}
