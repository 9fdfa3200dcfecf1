// Maps paths in a git worktree under the project to the workspace's own, since agents often work in one.
import { relativeTo } from "../../util/paths.js";
import type { Effect } from "./effect.js";
import type { KnownFiles } from "./shell.js";

const IN_WORKTREE = /^((?:\.(?!git\/)[^/]+\/worktrees|\.worktrees)\/[^/]+)\/(?!\.git$)(.+)$/s;

/** A path as the workspace has it, with the worktree that it lies in. */
export function foldPath(workspace: string, path: string): { path: string; worktree?: string } {
  const [, root, inside] = IN_WORKTREE.exec(relativeTo(workspace, path) ?? "") ?? [];
  return root ? { path: `${workspace}/${inside}`, worktree: `${workspace}/${root}` } : { path };
}

/** The effect with the workspace's paths, as the recorder would give it. */
export function inWorkspace(effect: Effect, workspace: string): Effect {
  if (!("path" in effect)) return effect;
  const moved = { ...effect, ...foldPath(workspace, effect.path) };
  if ("to" in moved) {
    const { path, ...where } = foldPath(workspace, moved.to);
    Object.assign(moved, where, { to: path });
  }
  if ("cwd" in moved) {
    const { path, ...where } = foldPath(workspace, `${moved.cwd}/.`);
    Object.assign(moved, where, { cwd: path.slice(0, -2) });
  }
  if (moved.contents?.is === "copy")
    moved.contents = { is: "copy", of: foldPath(workspace, moved.contents.of).path };
  return moved;
}

export function filesInWorkspace(files: KnownFiles, workspace: string): KnownFiles {
  return {
    contentsOf: (path) => files.contentsOf(foldPath(workspace, path).path),
    isFolder: (path) => files.isFolder(foldPath(workspace, path).path),
    forgetEdits: () => files.forgetEdits(),
  };
}
