import type { TreeNode } from "./snapshot.js";
import type { TreeChange } from "./tree.js";

export interface Renamed {
  /** The path that these contents were moved from, and what that held. */
  moved?: { from: string; node: TreeNode };
  /** Set on the deletion that is the other half of a move. */
  movedTo?: string;
}

export const isFile = (node?: TreeNode): node is TreeNode => node !== undefined && node.type !== "directory";

const contentsOf = (node?: TreeNode) => (node?.type === "file" && node.size > 0 ? node.hash : undefined);

/**
 * Pairs each file that went with the one that it became. `sourceOf` gives the name that a path was renamed
 * from. Without one, a new file is taken to be a deleted one with the same contents.
 */
export function withRenames<Change extends TreeChange>(
  changes: Change[],
  sourceOf: (path: string) => string | undefined,
): (Change & Renamed)[] {
  const all = changes.map((change): Change & Renamed => ({
    ...change,
    moved: undefined,
    movedTo: undefined,
  }));
  const gone = all.filter(({ before, after }) => isFile(before) && !after);
  const byPath = new Map<string | undefined, Change & Renamed>(gone.map((change) => [change.path, change]));
  const byContents = new Map(gone.map((change) => [contentsOf(change.before), change]));
  byContents.delete(undefined);

  function renamed(path: string) {
    // Follow a chain of renames. The loop visits names added to the set, and ends even on a cycle.
    const names = new Set([path]);
    for (const name of names) {
      const source = sourceOf(name);
      if (byPath.has(source)) return byPath.get(source);
      if (source !== undefined) names.add(source);
    }
  }
  function pair(target: Change & Renamed, source?: Change & Renamed): void {
    if (!source?.before || source.movedTo || target.moved || source.path === target.path) return;
    source.movedTo = target.path;
    target.moved = { from: source.path, node: source.before };
  }

  const targets = gone.length > 0 ? all.filter(({ after }) => isFile(after)) : [];
  for (const target of targets) pair(target, renamed(target.path));
  for (const target of targets) if (!target.before) pair(target, byContents.get(contentsOf(target.after)));
  return all;
}
