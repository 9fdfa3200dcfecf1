import { foldersAbove, relativeTo } from "../util/paths.js";
import type { EventOf, Observation } from "./event.js";
import type { TreeChange } from "./tree.js";

export const MUTATIONS = ["write", "delete", "rename", "link", "chmod"] as const;

export type Mutation = EventOf<(typeof MUTATIONS)[number]>;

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

/** Whether the result of `touchedPaths` holds this path, or a whole folder above it. */
export function includesPath(paths: Set<string>, path: string): boolean {
  return paths.has(path) || foldersAbove(path).some((folder) => paths.has(`${folder}/`));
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
