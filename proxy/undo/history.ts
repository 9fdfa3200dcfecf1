import { includesPath, MUTATIONS, type Mutation, touchedPaths } from "../../trajectory/authorship.js";
import type { Actor } from "../../trajectory/event.js";
import { snapshotFinder } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { diffTrees, findNode, sameNode } from "../../trajectory/tree.js";
import { groupBy } from "../../util/collections.js";
import { once } from "../../util/memo.js";

/** One change to a path of the live workspace, from one snapshot to the next. */
export interface Step {
  /** The turn that the later snapshot follows. */
  turn: number;
  before?: TreeNode;
  after?: TreeNode;
  /** `both`: the agent and someone outside it. `unknown`: the capture could not tell. */
  by: "agent" | "other" | "both" | "unknown";
  /** Set if only timing makes it the agent's: the calls that wrote the path, and the tree before them. */
  unproven?: { calls: string[]; tree: string };
}

/**
 * Each changed path's steps, oldest first. Snapshots also include changes made in git worktrees, which never
 * reached the live workspace. So a path touched in a worktree gets a step only if an event outside one
 * changed it.
 */
export function historyOf(reader: RunReader): Map<string, Step[]> {
  const snapshots = reader.snapshots();
  const touched = (events: Mutation[]) => touchedPaths(reader.run.workspace, events);
  const mutations = [...reader.events({ kinds: MUTATIONS })];
  const inWorktrees = touched(mutations.filter(({ worktree }) => worktree));
  const snapshotOf = snapshotFinder(reader);
  const liveBySnapshot = groupBy(
    mutations.filter(({ worktree }) => !worktree),
    ({ turn }) => snapshotOf(turn),
  );
  const isPortable = reader.run.capture === "portable" && !reader.run.undoes;
  const history = new Map<string, Step[]>();
  /** What the live workspace holds, where a snapshot shows a worktree's version in its place. */
  const hidden = new Map<string, TreeNode | undefined>();

  for (const [at, { turn, tree, shared, held }] of snapshots.entries()) {
    const previous = snapshots[at - 1];
    if (!previous || (previous.tree === tree && hidden.size === 0)) continue;
    const byActor = groupBy(liveBySnapshot.get(at) ?? [], ({ actor }) => actor);
    const touches = [...byActor].map(([actor, events]) => ({ actor, paths: touched(events) }));
    const byCall = once(() =>
      [...groupBy(byActor.get("agent") ?? [], ({ toolCall }) => toolCall)].map(([call, events]) => ({
        call,
        paths: touched(events),
      })),
    );
    const callsOn = (path: string) =>
      byCall().flatMap(({ call, paths }) => (call && includesPath(paths, path) ? call : []));
    const shown = [...diffTrees(reader, previous.tree, tree)];
    const befores = new Map([...shown.map(({ path, before }) => [path, before] as const), ...hidden]);
    const afters = new Map(shown.map(({ path, after }) => [path, after]));

    for (const [path, before] of befores) {
      const actors = touches.filter(({ paths }) => includesPath(paths, path)).map(({ actor }) => actor);
      if (actors.length === 0 && includesPath(inWorktrees, path)) {
        hidden.set(path, before);
        continue;
      }
      hidden.delete(path);
      if (shared?.includes(path)) actors.push("external");
      const after = afters.has(path) ? afters.get(path) : findNode(reader, tree, path);
      if (sameNode(before, after)) continue;
      const step: Step = { turn, before, after, by: authorAmong(actors) };
      if (step.by === "agent" && (isPortable || held?.includes(path)))
        step.unproven = { calls: callsOn(path), tree: previous.tree };
      history.set(path, [...(history.get(path) ?? []), step]);
    }
  }
  return history;
}

function authorAmong(actors: Actor[]): Step["by"] {
  // A write through a descriptor that was opened in an earlier turn has no event in this one.
  if (actors.length === 0) return "agent";
  // Portable capture records a user's edit as `unknown`, since it matches no tool call.
  if (actors.includes("agent"))
    return actors.includes("external") || actors.includes("unknown") ? "both" : "agent";
  return actors.includes("unknown") ? "unknown" : "other";
}
