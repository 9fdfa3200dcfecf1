import { isFile, withRenames } from "../../trajectory/renames.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import type { AuthoredChange } from "../../trajectory/turn-changes.js";
import { changedPath, foldersAbove, relativeTo } from "../../util/paths.js";
import { EVENT_GROUPS } from "./events.js";
import type { RunRecord } from "./record.js";

export interface FileChange extends Omit<AuthoredChange, "turn" | "order"> {
  /** Set for contents that no snapshot holds: the event that wrote them. */
  event?: string;
}

export interface TreeRow {
  path: string;
  depth: number;
  node: TreeNode;
  /** It, or something in it, changed in this turn. */
  changed: boolean;
}

const hashOf = (node?: TreeNode) => (node?.type === "file" ? node.hash : undefined);

function rootAt(record: RunRecord, turn: number): string | undefined {
  return record.overview().snapshots.findLast((snapshot) => snapshot.turn <= turn)?.tree;
}

export function nodeAt(record: RunRecord, turn: number, path: string): TreeNode | undefined {
  let folder = rootAt(record, turn);
  let node: TreeNode | undefined;
  for (const name of path.split("/")) {
    node = folder ? record.folder(folder).find(([candidate]) => candidate === name)?.[1] : undefined;
    folder = node?.type === "directory" ? node.hash : undefined;
  }
  return node;
}

/** The visible rows of the file tree after `turn`, folders first. */
export function treeRows(record: RunRecord, turn: number, open: string[]): Iterable<TreeRow> {
  const changed = new Set(record.changes(turn).flatMap(({ path }) => [...foldersAbove(path), path]));
  function* rowsIn(hash: string, prefix: string, depth: number): Generator<TreeRow> {
    const entries = record.folder(hash).toSorted(([, a], [, b]) => Number(isFile(a)) - Number(isFile(b)));
    for (const [name, node] of entries) {
      const path = prefix + name;
      yield { path, depth, node, changed: changed.has(path) };
      if (node.type === "directory" && open.includes(path)) yield* rowsIn(node.hash, `${path}/`, depth + 1);
    }
  }
  const root = rootAt(record, turn);
  return root ? rowsIn(root, "", 0) : [];
}

/** Every change from after turn `from` to after turn `to`. Those of one path are in the order that they happened. */
export function changesIn(record: RunRecord, from: number, to: number): AuthoredChange[] {
  const turns = record.overview().turns.slice(from + 1, to + 1);
  return turns.flatMap(({ number }) => record.changes(number)).sort((a, b) => a.order - b.order);
}

/** The files that differ from after turn `from` to after turn `to`. One turn lists others' shares last. */
export function fileChangesBetween(record: RunRecord, from: number, to: number): FileChange[] {
  const changes = changesIn(record, from, to).filter(({ before, after }) => isFile(before) || isFile(after));
  const byOthers = ({ actors }: FileChange) => Number(from === to - 1 && !actors.includes("agent"));
  return (from === to - 1 ? changes : netOf(changes))
    .filter(({ movedTo }) => !movedTo)
    .sort((a, b) => byOthers(a) - byOthers(b) || Number(a.path > b.path) - Number(a.path < b.path));
}

function netOf(changes: AuthoredChange[]): FileChange[] {
  const merged = new Map<string, FileChange>();
  const sources = new Map<string, string>();
  for (const { path, before, after, actors, moved } of changes) {
    const earlier = merged.get(path) ?? { before, actors };
    merged.set(path, {
      path,
      before: earlier.before,
      after,
      actors: [...new Set([...earlier.actors, ...actors])],
    });
    if (moved) sources.set(path, moved.from);
  }
  const net = [...merged.values()].filter(
    ({ before, after }) => JSON.stringify(before) !== JSON.stringify(after),
  );
  return withRenames(net, (path) => sources.get(path));
}

/** What the agent has changed in a turn that has no snapshot yet, as far as its events tell. */
export function pendingChanges(record: RunRecord, turn: number): FileChange[] {
  const { run, turns } = record.overview();
  if (!turns[turn]?.pending) return [];
  const reason =
    run.status === "recording" ? "the turn has no snapshot yet" : "the run was cut off in this turn";
  const leftOut = new Set([".git", ...(run.excluded ?? []).map(({ path }) => path)]);
  const afters = new Map<string, TreeNode | undefined>();
  for (const event of record.events({ turn, actor: "agent", kinds: EVENT_GROUPS.writes })) {
    if (!("path" in event) || "directory" in event || event.blocked || event.outcome === "failed") continue;
    if (event.kind === "rename") afters.set(event.path, undefined);
    afters.set(changedPath(event), event.kind === "delete" ? undefined : { type: "unknown", reason });
  }
  return [...afters].flatMap(([absolute, after]): FileChange[] => {
    const path = relativeTo(run.workspace, absolute);
    if (!path || [path, ...foldersAbove(path)].some((name) => leftOut.has(name))) return [];
    const before = nodeAt(record, turn, path);
    return before || after ? [{ path, before, after, actors: ["agent"] }] : [];
  });
}

/** Contents that were written in `turn` and are not in its snapshot, each against the version before it. */
export function transientChanges(record: RunRecord, turn: number): FileChange[] {
  if (record.versions().length === 0) return [];
  const { workspace } = record.overview().run;
  const writes = new Map(
    [...record.events({ turn, kinds: EVENT_GROUPS.writes })].map((event) => [event.id, event]),
  );
  const latest = new Map<string, TreeNode>();
  return record.versions().flatMap(({ event, hash, size, path: absolute }) => {
    const write = writes.get(event);
    if (!write) return [];
    const path = relativeTo(workspace, absolute) ?? absolute;
    const before = latest.get(path) ?? nodeAt(record, turn - 1, path);
    const after: TreeNode = { type: "file", mode: before?.type === "file" ? before.mode : 0o644, size, hash };
    latest.set(path, after);
    const isListed = record
      .changes(turn)
      .some((change) => change.path === path && hashOf(change.after) === hash);
    if (isListed || hash === hashOf(nodeAt(record, turn, path)) || hash === hashOf(before)) return [];
    return [{ path, before, after, actors: [write.actor], event }];
  });
}
