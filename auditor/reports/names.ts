// The details by which a person recognises a run: its project, its start time and its first prompt.
import type { Run } from "../../trajectory/run.js";
import { relativeTo } from "../../util/paths.js";
import { oneLine } from "../../util/text.js";

const WORKTREE = /\/(\.[^/]+\/worktrees|\.worktrees)\/.+/s;

/** The repository where that is known, else the workspace. Work in a worktree counts for the folder that holds it. */
export function projectOf({ project, workspace, home, labels }: Run): string {
  // Use the task's name for scenario attempts and Harbor trials, whose folder names say nothing.
  const task = labels.scenario ?? (labels.trial && labels.task);
  if (task) return oneLine(task, 200);
  const folder = project ?? (workspace.replace(WORKTREE, "") || workspace);
  const inHome = home && relativeTo(home, folder);
  return oneLine(inHome ? `~/${inHome}` : folder, 200);
}

/** In the local time zone. */
export function startOf({ startedAt }: Run): string {
  return startedAt === null ? "" : new Date(startedAt).toLocaleString("sv").slice(0, 16);
}

/** Without the tags in which a harness wraps a slash command. */
export function promptOf({ task = "" }: Run, width: number): string {
  const typed = task.replace(/<command-message>.*?<\/command-message>|<\/?command-(name|args)>/gs, " ");
  return oneLine(typed.replace(/\s+/g, " "), width);
}
