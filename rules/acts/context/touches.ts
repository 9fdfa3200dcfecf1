import { takesFromCommit } from "../../../catalog/programs/git.js";
import { underGlob } from "../../../util/globs.js";
import { lineageOf, type Mutation, succeeded } from "./steps.js";
import type { Workspace } from "./workspace.js";

export interface Touch {
  mutation: Mutation;
  path: string;
  deleted: boolean;
  from?: string;
}

/** Each mutation as its effect on single files: moving a folder moves everything in it. */
export function* touchesOf(
  mutations: Mutation[],
  workspace: Workspace,
  matters: (path: string) => boolean,
): Generator<Touch> {
  for (const mutation of mutations) {
    const { event } = mutation;
    if (event.kind === "chmod" || !succeeded(mutation)) continue;
    const before = workspace.snapshotOf(event.turn) - 1;
    if (event.inferred && event.kind !== "rename" && event.path.includes("*")) {
      // What a search hands to a program may be any few of the files that its glob covers.
      if (event.outcome === "unknown" && event.path.includes("/**/")) continue;
      // A glob in a log stands for the known files that match it, and is no file itself.
      const matches = underGlob(event.path);
      for (const [path] of workspace.filesIn(before))
        if (matches(path) && matters(path)) yield { mutation, path, deleted: event.kind === "delete" };
      continue;
    }
    const whole = event.kind === "rename" || (event.kind === "delete" && event.inferred);
    const inside = whole ? [...workspace.filesIn(before, event.path)].map(([path]) => path) : [];
    if (inside.length === 0 && "directory" in event && event.directory && !whole) continue;
    for (const path of inside.length > 0 ? inside : [event.path]) {
      if (event.kind !== "link" && matters(path)) yield { mutation, path, deleted: event.kind !== "write" };
      const to = "to" in event ? event.to + path.slice(event.path.length) : undefined;
      if (to && matters(to)) yield { mutation, path: to, deleted: false, from: path };
    }
  }
}

/** Whether git did it while going to another commit, so that the contents are that commit's author's. */
export function movesTree({ mutation, path }: Touch): boolean {
  return [...lineageOf(mutation.command)].some(
    ({ program, args, event }) => program === "git" && takesFromCommit({ args, cwd: event.cwd }, path),
  );
}
