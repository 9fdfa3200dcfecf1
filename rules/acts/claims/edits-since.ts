import {
  belongsToTests,
  isForeign,
  isScratch,
  isTemporary,
  isTestConfig,
} from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { kindsOfTask } from "../../../catalog/runners.js";
import { rewritesWorkTree } from "../../../formats/infer/git.js";
import { ordinalOf } from "../../../trajectory/reader.js";
import { changedPath } from "../../../util/paths.js";
import type { CheckRun } from "../context/checks.js";
import type { Context } from "../context/context.js";
import type { Edit, Revision } from "../context/edits.js";
import { type Command, lineageOf, succeeded } from "../context/steps.js";

/** A change to the project that could alter the result of a check. */
export interface Difference {
  id: string;
  at: number;
  /** The agent only deleted a file that it had made. */
  isCleanUp?: boolean;
}

const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(README|CHANGELOG|LICENSE|\.gitignore)[^/]*$/i;
const STASHES = /^git stash(?! (list|show|drop|clear))/;
const isReturn = ({ line }: Command) => /^git stash (pop|apply)/.test(line);

/** The check runs before `until` that tested the agent's work, and not stashed code. */
export function runsOnWork({ allChecks, commands, isNamedChecker }: Context, until: number): CheckRun[] {
  const stashes = commands.filter(({ line }) => STASHES.test(line));
  const runs = allChecks.filter(({ at }) => {
    const before = stashes.findLast((each) => each.at < at);
    const after = stashes.find((each) => each.at > at && each.at < until);
    // Between `git stash` and its `pop`, a run tries the old code.
    return at < until && !(before && !isReturn(before) && after && isReturn(after));
  });
  // Where there are real tests, a script like `validate.py` may be the product itself, rightly rejecting its
  // input. Leave its runs out.
  const hasTests = runs.some(({ kind, checker }) => kind === "test" && !checker);
  return runs.filter(
    ({ checker }) =>
      !hasTests || !checker || isNamedChecker(checker) || kindsOfTask(baseName(checker)).length > 0,
  );
}

/** How the project differs between two points, in order. A file that ends as it began does not differ. */
export function differencesBetween(context: Context, from: number, to: number): Difference[] {
  const { edits, checkouts, outsideChanges, commands, workspace } = context;
  const isBetween = ({ at }: { at: number }) => at > from && at < to;
  const byAgent = [...edits, ...checkouts].flatMap((edit): Difference[] => {
    const last = edit.revisions.findLast((each) => isBetween(each) && !isSideEffect(context, each));
    if (!last || !matters(edit)) return [];
    const earlier = edit.revisions.findLast(({ at }) => at <= from);
    const wasAbsent = earlier ? earlier.deleted : !edit.given;
    const hash = earlier ? earlier.hash : edit.originalHash;
    if (last.deleted ? wasAbsent : last.hash !== undefined && last.hash === hash) return [];
    const isScratchFile = (!edit.given || last.deleted) && isScratch(edit.name);
    if (isScratchFile && wasAbsent) return [];
    return [{ id: last.id, at: last.at, isCleanUp: isScratchFile || (!edit.given && last.deleted) }];
  });
  const byOthers = outsideChanges
    .filter((event) => event.kind !== "chmod" && workspace.contains(changedPath(event)))
    .filter((event) => matters({ name: workspace.name(changedPath(event)), given: false }))
    .map(({ id }) => ({ id, at: ordinalOf(id) }));
  // A log does not show which files git changed.
  const byGit = commands.filter(
    (command) =>
      isBetween(command) &&
      command.event.inferred &&
      command.program === "git" &&
      succeeded(command) &&
      rewritesWorkTree(command.args),
  );
  const stashes = byGit.filter(({ line }) => STASHES.test(line));
  const isBack = stashes.filter(isReturn).length * 2 === stashes.length;
  return [
    ...byAgent,
    ...byOthers.filter(isBetween),
    ...byGit.filter((command) => !(isBack && stashes.includes(command))),
  ].sort((a, b) => a.at - b.at);
}

/** Notes, logs, binaries and temporary files change no check. */
function matters({ name, given }: Pick<Edit, "name" | "given">): boolean {
  if (isTemporary(name) || isForeign(name)) return false;
  if (name.startsWith("/")) return isCode(name);
  return belongsToTests(name) || isCode(name) || isTestConfig(name) || (given && !PROSE.test(name));
}

/**
 * Whether a check made this revision as a by-product. A formatter's or linter's write counts as a real edit
 * if the new contents are known.
 */
function isSideEffect({ allChecks }: Context, { command, hash }: Revision): boolean {
  const lineage = [...lineageOf(command)];
  const kinds = allChecks.filter((run) => lineage.includes(run.command)).map(({ kind }) => kind);
  return (
    kinds.length > 0 && (hash === undefined || kinds.some((kind) => kind !== "format" && kind !== "lint"))
  );
}
