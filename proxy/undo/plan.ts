import { dirname } from "node:path";
import { textOf, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { REDACTED } from "../../trajectory/redact.js";
import { type BlobStore, EMPTY_TREE, findNode, sameNode } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { isWithin } from "../../util/paths.js";
import { isExplained } from "./explained.js";
import { historyOf, type Step } from "./history.js";
import type { LiveWorkspace } from "./live.js";
import { CONFLICT, merge, type State } from "./merge.js";
import { movedIn } from "./unrecorded.js";

export interface Scope {
  /** What the agent did after this turn is undone. 0 is the whole run. */
  turn: number;
  /** Files and folders, relative to the workspace. With none, all of it. */
  paths: string[];
}

export interface Change {
  path: string;
  from: State;
  to: State;
  /** It keeps edits that are not the agent's. */
  merged?: boolean;
}

/** A path that is left as it is, though the agent may have changed it. */
export interface Conflict {
  path: string;
  reason: string;
}

export interface Plan {
  /** Each folder before what is in it. */
  changes: Change[];
  conflicts: Conflict[];
  /** Every path in scope that the agent may have changed, whether or not it still differs. */
  considered: string[];
}

export interface Sources {
  reader: RunReader;
  blobs: BlobStore;
  live: LiveWorkspace;
}

export const isFolder = (state: State) => state?.type === "directory";

export const isInScope = ({ paths }: Scope, path: string) => paths.length === 0 || isWithin(path, paths);

/** Works out what an undo would do. It changes nothing. */
export function planUndo(sources: Sources, scope: Scope): Plan {
  const { turn } = scope;
  const changes = new Map<string, Change>();
  const conflicts: Conflict[] = [];
  const considered: string[] = [];
  for (const [path, all] of historyOf(sources.reader)) {
    if (/(^|\/)\.git(\/|$)/i.test(path) || !isInScope(scope, path)) continue;
    const steps = all.filter((step) => step.turn > turn);
    if (steps.every(({ by }) => by === "other")) continue;
    considered.push(path);
    const result = planPath(sources, path, steps);
    if (typeof result === "string") conflicts.push({ path, reason: result });
    else if (sameNode(result.from, result.to)) continue;
    else if (scope.paths.includes(path) || steps.every((step) => isExplained(sources.reader, path, step)))
      changes.set(path, result);
    else
      conflicts.push({ path, reason: "an edit of yours may be among the agent's. Name the file to undo it" });
  }
  conflicts.push(
    ...keepUnrecorded(sources, scope, changes),
    ...keepFilledFolders(sources.live, changes),
    ...provideFolders(sources, turn, changes),
  );
  return { changes: inOrder(changes.values()), conflicts: inOrder(conflicts), considered };
}

const inOrder = <Item extends { path: string }>(items: Iterable<Item>) =>
  [...items].sort((a, b) => (a.path < b.path ? -1 : 1));

/** The change that takes the agent's steps out of one path, or why there is none. */
function planPath({ reader, blobs, live }: Sources, path: string, recorded: Step[]): Change | string {
  const from = live.read(path);
  if (from?.type === "unknown") return `it is ${from.reason}`;
  const steps =
    reader.run.capture === "transcript" ? completed(reader, recorded, from, live.modifiedAt(path)) : recorded;
  const start = steps.findIndex(({ by }) => by !== "other");
  const first = steps[start]?.before;
  // A file that is back to its old contents needs no undo, unless that lost an edit that the user made since.
  const hasOwnEdit = steps.slice(start).some(({ by }) => by === "other");
  if (sameNode(from, first) && !hasOwnEdit) return { path, from, to: from };
  if (steps.some(({ by }) => by === "both")) return "you and the agent changed it in the same turn";
  if (!steps.some(({ by }) => by === "agent")) return "the capture could not tell who changed it";

  const last = steps.at(-1)?.after;
  const reverted = revert(blobs, steps);
  const unknown = [first, last].find((state) => state?.type === "unknown");
  if (unknown) return `the record lacks its contents (${unknown.reason})`;
  if (reverted === CONFLICT) return "you and the agent changed the same part during the run";
  const { wanted, onTheWay } = reverted;
  if (wanted?.type === "unknown") return `the record lacks its contents (${wanted.reason})`;
  // An undo that is killed between removing a file and making a folder of that name leaves nothing there.
  const isHalfSwapped = !from && last && wanted && isFolder(last) !== isFolder(wanted);
  const isUnedited = isHalfSwapped || onTheWay.some((state) => sameNode(state, from));
  const to = isUnedited ? wanted : merge(blobs, last, from, wanted);
  if (to !== CONFLICT && reader.run.capture === "transcript" && marksIn(blobs, to) > marksIn(blobs, from))
    return "its old contents hold a secret, which the record has redacted";
  if (to !== CONFLICT) return { path, from, to, merged: !sameNode(to, first) };
  if (!from) return "it has been deleted since";
  return last ? "it has changed since, and the edits do not merge" : "something else is there now";
}

/** Counts the redaction marks in a file. Files rebuilt from a log are stored with their secrets redacted. */
const marksIn = (blobs: BlobStore, state: State) => (textOf(blobs, state) ?? "").split(REDACTED).length;

/**
 * What a path would hold without the agent's steps (`wanted`), and the states that a partial undo could have
 * left it in (`onTheWay`).
 */
function revert(blobs: BlobStore, steps: Step[]): { wanted: State; onTheWay: State[] } | typeof CONFLICT {
  // Merge consecutive steps of the agent, so that an edit which it took back causes no conflict.
  const series: Step[][] = [];
  for (const [at, step] of steps.entries()) {
    if (step.by !== "agent") continue;
    if (steps[at - 1]?.by === "agent") series.at(-1)?.push(step);
    else series.push([step]);
  }
  let wanted = steps.at(-1)?.after;
  const onTheWay = [wanted];
  for (const each of series.reverse()) {
    const [end, current] = [each.at(-1)?.after, wanted];
    const states = each.map(({ before }) => merge(blobs, end, current, before));
    if (states[0] === CONFLICT) return CONFLICT;
    wanted = states[0];
    onTheWay.push(...states.filter((state) => state !== CONFLICT));
  }
  return { wanted, onTheWay };
}

/**
 * Fills in what an imported log lacks from the live file: its mode, and the contents that a shell command
 * left, provided that the file has not been written since that command's turn.
 */
function completed(reader: RunReader, steps: Step[], now: State, modifiedAt = Infinity): Step[] {
  if (now?.type !== "file") return steps;
  const withMode = (state: State) => (state?.type === "file" ? { ...state, mode: now.mode } : state);
  return steps.map((step) => {
    const isOpen = step === steps.at(-1) && step.after?.type === "unknown";
    const next = isOpen ? reader.turns().find(({ number }) => number > step.turn) : undefined;
    const isUnwritten = isOpen && modifiedAt <= (next?.startedAt ?? reader.run.endedAt ?? 0);
    return { ...step, before: withMode(step.before), after: isUnwritten ? now : withMode(step.after) };
  });
}

/**
 * Cancels the removal of files that came from a place no snapshot covers. They look new, but may be the
 * user's only copy.
 */
function* keepUnrecorded(
  { reader, live }: Sources,
  scope: Scope,
  changes: Map<string, Change>,
): Generator<Conflict> {
  const keep = (path: string, isAtRisk: (change: Change) => unknown) =>
    [...changes.values()].filter(
      (change) => isWithin(change.path, [path]) && isAtRisk(change) && changes.delete(change.path),
    ).length > 0;
  for (const [path, origin] of movedIn(reader, scope.turn)) {
    const isKept = keep(path, ({ from }) => from);
    if (isKept || (isInScope(scope, path) && live.read(path)))
      yield { path, reason: `the agent moved it here from ${origin}, so move it back yourself` };
  }
  for (const { path, reason } of reader.run.excluded ?? [])
    if (!findNode(reader, treeAt(reader, scope.turn), path) && keep(path, ({ to }) => !to))
      yield { path, reason: `the record does not show what it held before (${reason})` };
}

/**
 * Cancels the removal of folders that would not be empty. It is a conflict only if a file was to replace one.
 */
function* keepFilledFolders(live: LiveWorkspace, changes: Map<string, Change>): Generator<Conflict> {
  const goes = (path: string) => changes.has(path) && !changes.get(path)?.to;
  for (const { path, from, to } of inOrder(changes.values()).reverse()) {
    if (!isFolder(from) || isFolder(to) || attempt(() => live.list(path))?.every(goes)) continue;
    changes.delete(path);
    if (to) yield { path, reason: "it is a folder now, with files that are not the agent's" };
  }
}

/** Adds the missing parent folders of restored files, unless something else now has that name. */
function* provideFolders(
  { reader, live }: Sources,
  turn: number,
  changes: Map<string, Change>,
): Generator<Conflict> {
  function provide(folder: string): boolean {
    if (folder === ".") return true;
    const planned = changes.get(folder);
    if (planned) return isFolder(planned.to);
    const now = live.read(folder);
    if (now || !provide(dirname(folder))) return isFolder(now);
    const recorded = findNode(reader, treeAt(reader, turn), folder);
    const mode = recorded?.type === "directory" ? recorded.mode : 0o755;
    changes.set(folder, { path: folder, from: undefined, to: { type: "directory", mode, hash: EMPTY_TREE } });
    return true;
  }
  for (const { path, to } of inOrder(changes.values())) {
    if (!to || provide(dirname(path))) continue;
    changes.delete(path);
    yield { path, reason: `${dirname(path)} is no longer a folder` };
  }
}
