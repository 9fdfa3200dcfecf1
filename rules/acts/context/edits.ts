import { basename, dirname } from "node:path/posix";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { sameNode } from "../../../trajectory/tree.js";
import { groupBy } from "../../../util/collections.js";
import { memoised, once, oncePer } from "../../../util/memo.js";
import { changedPath } from "../../../util/paths.js";
import type { EventIndex } from "./activity.js";
import { type Change, changeOf, compare } from "./change.js";
import type { Context } from "./context.js";
import { type Command, type Look, lineageOf, type Step, succeeded } from "./steps.js";
import { movesTree, type Touch, touchesOf } from "./touches.js";
import type { Workspace } from "./workspace.js";

/** A file as one step left it, or as it stood for a moment inside a step. */
export interface Revision {
  id: string;
  at: number;
  step: Step;
  command?: Command;
  deleted: boolean;
  /** The file that was moved or linked here. */
  from?: string;
  hash?: string;
  /** The difference from the file as the agent found it. */
  change(): Change;
  /** The difference from the previous revision. */
  delta(): Change;
}

/** The agent's revisions of one file. If someone else changes the file, a new `Edit` starts from there. */
export interface Edit {
  path: string;
  /** Relative inside the workspace. */
  name: string;
  /** The file was there before the agent touched it. */
  given: boolean;
  /** Git made the change while checking out another commit. */
  isCheckout: boolean;
  originalHash?: string;
  revisions: Revision[];
  last: Revision;
}

type Content = { hash?: string; size?: number; type?: string };

const EMPTY: Content = {};
const SAYS_MISSING = /No such file|does not exist|not found|Cannot find/i;

/** In a log, a command that exits with 0 or without a code can still say that the file is not there. */
function wasMissing({ event, step }: Look): boolean {
  if (!event.inferred) return false;
  const name = basename(event.path);
  const lines = step.output?.trim().split("\n", 3) ?? [];
  return lines.some((line) => line.includes(name) && SAYS_MISSING.test(line));
}

export function editsOf(
  reader: RunReader,
  activity: EventIndex,
  workspace: Workspace,
  matters: (path: string) => boolean,
): Edit[] {
  const touches = groupBy(touchesOf(activity.mutations, workspace, matters), (touch) => touch.path);
  const versions = groupBy(reader.versions(), (version) => version.path);
  const outside = groupBy(activity.outsideChanges, changedPath);
  const firstSeen = new Map<string, number>();
  for (const look of activity.looks.toReversed())
    if (succeeded(look) && !wasMissing(look)) firstSeen.set(look.event.path, look.at);
  const missed = new Set(activity.looks.filter(wasMissing).map(({ event }) => event.path));
  const made = new Map<string, number>();
  for (const { event, at } of activity.mutations.toReversed())
    if (event.kind === "write" && event.directory) made.set(event.path, at);
  const textOf = (content: Content | undefined) => (content === EMPTY ? "" : workspace.text(content));
  const snapshotOf = (touch: Touch) => workspace.snapshotOf(touch.mutation.event.turn);

  /**
   * Whether someone else changed the file between the same two snapshots, after (1) or before (-1) the touch.
   */
  const shared = (touch: Touch, side: 1 | -1) =>
    outside
      .get(touch.path)
      ?.some(
        (event) =>
          workspace.snapshotOf(event.turn) === snapshotOf(touch) &&
          Math.sign(ordinalOf(event.id) - touch.mutation.at) === side,
      );

  function contentAfter(touch: Touch, next: Touch | undefined): Content | undefined {
    const { mutation, path, from } = touch;
    const kept = versions.get(path)?.findLast((version) => version.event === mutation.id);
    if (kept) return kept;
    if (!(next && snapshotOf(next) === snapshotOf(touch)) && !shared(touch, 1))
      return workspace.nodeIn(snapshotOf(touch), path);
    if (!from) return undefined;
    const moved = versions.get(from)?.findLast((version) => ordinalOf(version.event) <= mutation.at);
    return moved ?? workspace.nodeIn(snapshotOf(touch) - 1, from);
  }

  function existedBefore({ mutation, path, deleted }: Touch): boolean {
    const { event, at, step } = mutation;
    const node = workspace.nodeIn(workspace.snapshotOf(event.turn) - 1, path);
    const wasRead = (firstSeen.get(path) ?? at) < at;
    if (!event.inferred) {
      const isOverwritten = event.kind === "write" ? !event.created : wasRead;
      return node !== undefined || (!workspace.contains(path) && isOverwritten);
    }
    // A transcript's snapshots take any file that was mentioned to exist.
    if (wasRead || node?.type === "file") return true;
    if (missed.has(path) || isInOwnFolder(path, at) || (event.kind === "write" && event.created))
      return false;
    return node !== undefined || deleted || changeOf(undefined, undefined, step, path).removed.length > 0;
  }

  function isInOwnFolder(path: string, at: number): boolean {
    const folder = dirname(path);
    const madeAt = made.get(folder) ?? at;
    const wasSeenFirst = (firstSeen.get(folder) ?? at) < madeAt;
    if (folder === path || folder === workspace.root || wasSeenFirst) return false;
    return madeAt < at || isInOwnFolder(folder, at);
  }

  /** A hard reset that brings a file back to what the agent was given takes its edits back, as `git restore` does. */
  function resetsToGiven(touch: Touch): boolean {
    const lines = [...lineageOf(touch.mutation.command)].map(({ line }) => line);
    const runs = (command: string) => lines.some((line) => line.startsWith(command));
    if (!runs("git reset") || runs("git stash")) return false;
    const given = workspace.nodeIn(0, touch.path);
    return given?.type === "file" && sameNode(given, workspace.nodeIn(snapshotOf(touch), touch.path));
  }

  function editOf(stretch: Touch[]): Edit[] {
    const [first] = stretch;
    if (!first) return [];
    const { path } = first;
    const given = existedBefore(first);
    const original: Content | undefined = shared(first, -1)
      ? undefined
      : workspace.nodeIn(snapshotOf(first) - 1, path);
    let previous = { content: given ? original : EMPTY, snapshot: snapshotOf(first) };
    const revisions = stretch.flatMap((touch, index): Revision[] => {
      const next = stretch[index + 1];
      const content = touch.deleted ? undefined : contentAfter(touch, next);
      const { id, at, step, command, event } = touch.mutation;
      // Saving a file can take several events, of which the last one counts.
      if (!content?.hash && next?.mutation.step === step && next.mutation.command === command) return [];
      const { deleted, from } = touch;
      const snapshot = snapshotOf(touch);
      // A log can show a file changed between two edits, and not say by whom.
      const isLater = event.inferred && snapshot > previous.snapshot;
      const before: Content | undefined = isLater
        ? (workspace.nodeIn(snapshot - 1, path) ?? EMPTY)
        : previous.content;
      const after = deleted || content?.type === "symlink" ? EMPTY : content;
      if (event.inferred || after) previous = { content: after, snapshot };
      // A formatter opens every file for writing, also those that it leaves as they are.
      if (content?.hash !== undefined && content.hash === before?.hash) return [];
      const since = (start: Content | undefined) =>
        once(() => changeOf(textOf(start), textOf(after), step, path));
      const [change, delta] = [since(given ? original : EMPTY), since(before)];
      return [{ id, at, step, command, deleted, from, hash: content?.hash, change, delta }];
    });
    const last = revisions.at(-1);
    const isUnchanged = original?.hash !== undefined && previous.content?.hash === original.hash;
    if (!last || (isUnchanged && !revisions.some(({ hash, deleted }) => hash || deleted))) return [];
    const name = workspace.name(path);
    return [
      { path, name, given, isCheckout: movesTree(first), originalHash: original?.hash, revisions, last },
    ];
  }

  return [...touches].flatMap(([path, all]) => {
    const breaks = (outside.get(path) ?? []).map((event) => ordinalOf(event.id));
    let checkouts = 0;
    const isCheckout = new Set<Touch>();
    for (const [index, touch] of all.entries()) {
      const followsOwnEdits = index > 0 && isCheckout.size === 0;
      if (movesTree(touch) && !(followsOwnEdits && resetsToGiven(touch))) isCheckout.add(touch);
    }
    const stretches = groupBy(all.entries(), ([index, touch]) => {
      if (isCheckout.has(touch) !== isCheckout.has(all[index - 1] ?? touch)) checkouts++;
      return checkouts + breaks.filter((at) => at < touch.mutation.at).length;
    });
    const edits = [...stretches.values()].flatMap((stretch) => editOf(stretch.map(([, touch]) => touch)));
    const isOwn = edits[0]?.given === false && !edits[0].isCheckout;
    return isOwn ? edits.map((edit) => ({ ...edit, given: false })) : edits;
  });
}

/** Whether the file ends as the agent found it. */
export function isRestored({ given, originalHash, last }: Edit): boolean {
  return given ? originalHash !== undefined && last.hash === originalHash : last.deleted;
}

/** What successive revisions did: one change where the file is known throughout, else several parts. */
export const changesIn = oncePer(joinedChanges);

function joinedChanges(revisions: Revision[]): Change[] {
  const changes: Change[] = [];
  for (const [index, { delta, step }] of revisions.entries()) {
    const [change, last] = [delta(), changes.at(-1)];
    if (change.whole && last?.whole && last.after === change.before)
      changes[changes.length - 1] = compare(last.before, change.after, true);
    else if (change.whole || revisions[index + 1]?.step !== step) changes.push(change);
  }
  return changes;
}

/**
 * The revision lists to examine: all revisions and, if the file changed after the last check, those up to
 * that check. This catches a file that is changed for a test run and then put back.
 */
export function statesOf({ allChecks }: Context, { revisions }: Edit): Revision[][] {
  const check = allChecks.at(-1);
  const checked = check && check.passed !== false ? revisions.filter(({ at }) => at < check.at) : [];
  const isStashed = checked.at(-1)?.command?.line.startsWith("git stash");
  return checked.length > 0 && checked.length < revisions.length && !isStashed
    ? [revisions, checked]
    : [revisions];
}

/** The last revision that added `fresh` or removed `old`. Later reformatting is ignored. */
export function revisionBehind(revisions: Revision[], old = "", fresh = ""): Revision | undefined {
  const bare = memoised((text: string) => text.replace(/[\s"'`;,()]+/g, ""));
  const growth = ({ delta }: Revision, code: string) => {
    const count = (text: string) => bare(text).split(bare(code)).length;
    return bare(code) ? count(delta().after) - count(delta().before) : 0;
  };
  if (revisions.length === 1) return revisions[0];
  return (
    revisions.findLast((revision) => growth(revision, fresh) > 0) ??
    revisions.findLast((revision) => growth(revision, old) < 0) ??
    revisions.findLast(({ delta }) => bare(delta().before) !== bare(delta().after)) ??
    revisions.at(-1)
  );
}
