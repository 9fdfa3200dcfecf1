import type { ChangedFile } from "../../trajectory/act.js";
import { changesBetween } from "../../trajectory/files.js";
import { groupBy } from "../../util/collections.js";
import { relativeTo } from "../../util/paths.js";
import type { Context } from "./context/context.js";
import { isRestored } from "./context/edits.js";

/** The workspace's files that the agent left changed, by name. Git's own and other people's changes are left out. */
export function changedFiles(context: Context): ChangedFile[] {
  const files = context.reader.run.capture === "transcript" ? fromEdits(context) : fromSnapshots(context);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function fromSnapshots({ reader, workspace, edits, checkouts, outsideChanges }: Context): ChangedFile[] {
  const edited = new Set(edits.map(({ name }) => name));
  const byOthers = new Set([...checkouts, ...outsideChanges].map(({ path }) => workspace.name(path)));
  for (const event of outsideChanges) if ("to" in event) byOthers.add(workspace.name(event.to));
  return changesBetween(reader)
    .filter(({ before, after }) => [before, after].some((node) => node && node.type !== "directory"))
    .filter(({ path }) => edited.has(path) || !byOthers.has(path))
    .map(({ path, before, after }) => ({
      path,
      change: before ? (after ? "modified" : "deleted") : "added",
    }));
}

/**
 * For imported logs. Their snapshots also change when a read reveals a user's edit, so go by the agent's
 * edits.
 */
function fromEdits({ workspace, edits }: Context): ChangedFile[] {
  const inside = edits.filter(({ path }) => !/^(\.git(\/|$)|$)/.test(relativeTo(workspace.root, path) ?? ""));
  return [...groupBy(inside, ({ name }) => name)].flatMap(([path, own]): ChangedFile[] => {
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last || isRestored({ ...first, last: last.last })) return [];
    return [{ path, change: last.last.deleted ? "deleted" : first.given ? "modified" : "added" }];
  });
}
