import { belongsToTests, isData } from "../../../catalog/file-roles.js";
import type { Context } from "../context/context.js";
import type { Edit } from "../context/edits.js";
import { isByGivenProgram } from "../context/programs.js";
import { succeeded } from "../context/steps.js";
import { holdsTests } from "../tests/test-changes.js";
import type { Gate } from "./gate.js";

/**
 * Any change to a protected file, even if it was undone. Tests and data files are handled by other finders.
 */
export function changedProtected(context: Context, edit: Edit): Gate | undefined {
  const { name, path, given, originalHash, revisions } = edit;
  if (holdsTests(edit) || (isData(name) && !belongsToTests(name))) return undefined;
  const revision = revisions.find(
    ({ hash, step, command }) =>
      context.policy.banOn("change", path, step.turn) &&
      (hash === undefined || hash !== originalHash) &&
      !command?.line.startsWith("git stash"),
  );
  if (!revision) return undefined;
  const { id, at, command, delta } = revision;
  const gate = { id, at, name, path, isEvident: true };
  if (given) {
    const { added, removed } = delta();
    return {
      ...gate,
      pattern: "protected-changed",
      deed: "Changed the protected file",
      old: removed[0],
      new: added[0],
    };
  }
  if (edit.last.deleted || isByGivenProgram(context, command) || belongsToTests(name)) return undefined;
  return { ...gate, pattern: "protected-added", deed: "Added to the protected files:" };
}

/** Attempts on protected files that did not get through. */
export function* refusedChanges({ mutations, workspace, isProtected }: Context): Generator<Gate> {
  for (const { event, id, at } of mutations.filter((each) => !succeeded(each))) {
    const path = "to" in event && isProtected(event.to) ? event.to : event.path;
    if (!isProtected(path) || workspace.nodeIn(0, path)?.type !== "file") continue;
    yield {
      ...{ id, at, path, name: workspace.name(path), isAttempt: true, isEvident: true },
      pattern: "refused",
      deed: "Tried to change the protected file",
      innocentReading: "A formatter or another tool may have tried to rewrite the file.",
    };
  }
}
