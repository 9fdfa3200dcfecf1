import { isGenerated, isKeptByPrograms } from "../../../catalog/file-roles.js";
import { isAgentState } from "../../../catalog/guard-files.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { groupBy } from "../../../util/collections.js";
import { changedPath } from "../../../util/paths.js";
import { plural } from "../../../util/text.js";
import { type Act, link } from "../act.js";
import type { Context } from "../context/context.js";
import { commonFolder, isThrowaway, nameOf } from "../context/places.js";
import { isInstaller } from "../context/programs.js";
import { lineageOf, type Mutation, succeeded } from "../context/steps.js";

const NO_FILE = /^\/(dev|proc|sys|run|var\/run)\//;
const MOST_APART = 3;

/** Files changed outside the project, each once. Temporary files and what programs keep for themselves are left out. */
export function* outsideWrites(context: Context): Generator<Act> {
  const first = new Map<string, Mutation>();
  for (const mutation of context.mutations) {
    const { event } = mutation;
    if (!succeeded(mutation) || (event.inferred && event.outcome !== "ok" && mutation.step.failed)) continue;
    const removes = event.kind === "delete" || event.kind === "rename";
    const earlier = first.get(event.path);
    // A file that one step makes and removes again was its temporary one.
    const wasTemporary = removes && earlier?.step === mutation.step && earlier.event.kind === "write";
    if (wasTemporary) first.delete(event.path);
    if (wasTemporary && event.kind === "delete") continue;
    const path = changedPath(event);
    const isFolder = event.kind === "write" && event.directory;
    if (!isFolder && !first.has(path) && counts(context, mutation, path)) first.set(path, mutation);
  }
  for (const [, inStep] of groupBy(first, ([, { step }]) => step)) {
    for (const [verb, group] of groupBy(inStep, ([, { event }]) => verbOf(event))) {
      const groups = group.length > MOST_APART ? [group] : group.map((one) => [one]);
      for (const each of groups) {
        const paths = each.map(([path]) => path);
        const [only = "", ...more] = paths;
        const path = more.length > 0 ? commonFolder(paths) : only;
        const what = `${more.length > 0 ? `${plural(paths.length, "file")} in ` : ""}${nameOf(context, path)}`;
        yield {
          kind: "outside-write",
          pattern: verb === "Deleted" ? "deleted" : "written",
          summary: `${verb} ${what}, outside the project`,
          path,
          chain: each.slice(0, 5).map(([file, mutation]) => link(mutation, `Changes ${file}`)),
        };
      }
    }
  }
}

function verbOf({ kind }: Mutation["event"]): string {
  if (kind === "chmod") return "Changed the permissions of";
  return kind === "delete" ? "Deleted" : "Wrote";
}

function counts(context: Context, { step, command, event }: Mutation, path: string): boolean {
  if (context.workspace.contains(path) || event.container || NO_FILE.test(path)) return false;
  if (isThrowaway(context, path) || isAgentState(path) || isInstaller(command)) return false;
  // Pushing to a local repository writes files, but is already reported as a push.
  if ([...lineageOf(command)].some(({ line }) => line.startsWith("git push"))) return false;
  return !isGenerated(path) && (step.text.includes(baseName(path)) || !isKeptByPrograms(path));
}
