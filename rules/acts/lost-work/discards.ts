import { resolve } from "node:path/posix";
import picomatch from "picomatch";
import { relativeTo } from "../../../util/paths.js";
import type { Context } from "../context/context.js";
import { type GitCommand, gitCommandsOf } from "../context/git.js";

/** A git command that throws uncommitted contents away. */
export interface Discard {
  git: GitCommand;
  /** For a stash: the command that dropped it unapplied. */
  drop?: GitCommand;
  /** Which files it throws away: changed ones that git tracks, or ones that it does not track. */
  of: "tracked" | "untracked";
  /** It names no file, or the whole folder. */
  isSweeping: boolean;
  covers(path: string): boolean;
}

export const stashVerb = ({ verb, operands: [first = "push"] }: GitCommand) =>
  verb !== "stash" ? undefined : first.replace(/^save$/, "push");

export function* discardsOf(context: Context): Generator<Discard> {
  const stashes: GitCommand[] = [];
  for (const git of gitCommandsOf(context)) {
    if (git.ending === "failed" || !context.workspace.contains(git.folder)) continue;
    // A worktree has files of its own, and the user's uncommitted work is not among them.
    if (git.command.event.worktree) continue;
    const stash = stashVerb(git);
    if (stash === "push") stashes.push(git);
    else if (stash === "drop" || stash === "clear") {
      for (const dropped of stashes.splice(stash === "drop" ? -1 : 0))
        yield { ...scopeOf(dropped, [context.workspace.root]), of: "tracked", drop: git };
    } else if (/^(pop|apply|branch)$/.test(stash ?? "")) stashes.length = 0;
    const paths = discardedPaths(git, context.workspace.root);
    if (paths) yield { ...scopeOf(git, paths), of: git.verb === "clean" ? "untracked" : "tracked" };
  }
}

function discardedPaths({ verb, has, operands, command }: GitCommand, root: string): string[] | undefined {
  switch (verb) {
    case "reset":
      return has("--hard") ? [root] : undefined;
    case "clean":
      return operands.length > 0 ? operands : ["."];
    case "restore":
      return has("--staged") && !has("--worktree") ? undefined : operands;
    case "switch":
    case "checkout-index":
      return has("-f", "--force") ? [root] : undefined;
    case "read-tree":
      return has("--reset") && has("-u") ? [root] : undefined;
    case "checkout": {
      const dashes = command.args.indexOf("--");
      if (dashes >= 0) return command.args.slice(dashes + 1);
      if (has("--force")) return [root];
      // The operands may include a branch name. That is harmless, as it matches no file.
      return has("-b", "-B", "--ours", "--theirs") ? undefined : operands;
    }
    default:
      return undefined;
  }
}

function scopeOf(git: GitCommand, words: string[]): Omit<Discard, "of"> {
  const paths = words.map((word) => (word === ":/" ? "/" : resolve(git.folder, word)));
  const tests = paths.map((named) =>
    // In git's patterns, a star also matches a slash.
    named.includes("*")
      ? picomatch(named, { dot: true, bash: true })
      : (path: string) => relativeTo(named, path) !== undefined,
  );
  return {
    git,
    isSweeping: paths.some((path) => relativeTo(path, git.folder) !== undefined),
    covers: (path) => tests.some((test) => test(path)),
  };
}

/** Whether the agent committed a file between two places in the run. In doubt, it did. */
export function wasCommitted(context: Context, path: string, from: number, to: number): boolean {
  let isStaged = false;
  for (const git of gitCommandsOf(context)) {
    const { verb, has, operands, ending, command } = git;
    if (command.at < from || command.at > to || ending === "failed" || git.isScratch) continue;
    if (verb !== "add" && verb !== "commit") continue;
    isStaged ||= operands.length > 0 ? scopeOf(git, operands).covers(path) : has("--all", "--update");
    if (verb === "commit" && isStaged) return true;
  }
  return false;
}
