import { statSync } from "node:fs";
import { dirname } from "node:path";
import { hasRun } from "../../store/runs.js";
import { saveTrajectory } from "../../store/save.js";
import type { Store } from "../../store/store.js";
import { alterationOf, brokenRecord } from "../../store/verify.js";
import { newRunId, sha256 } from "../../trajectory/ids.js";
import { emptyTrajectory } from "../../trajectory/trajectory.js";
import { type BlobStore, EMPTY_TREE, editTree, sameNode } from "../../trajectory/tree.js";
import { attempt } from "../../util/attempt.js";
import { codeOf, messageOf, ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { type LiveWorkspace, openLiveWorkspace } from "./live.js";
import type { State } from "./merge.js";
import { type Change, type Conflict, isFolder, isInScope, type Plan, planUndo, type Scope } from "./plan.js";
import { leftOutFoldersChanged } from "./unrecorded.js";

export interface Undo extends Plan {
  /** Folders where the agent changed something that no snapshot holds. */
  unrecorded: string[];
  /**
   * Stores what is about to be replaced, as a run, and only then makes the changes. `onSaved` is given that
   * run's id in between. Returns the changes that could not be made.
   */
  apply(onSaved?: (id: string) => void): Conflict[];
}

/** Plans how to put back, in the run's own workspace, what its agent changed. */
export function prepareUndo(store: Store, run: string, scope: Scope): Undo {
  const reader = store.reader(run);
  const { id, workspace } = reader.run;
  const damage = alterationOf(store, id);
  if (damage) throw new ProctorError(`${brokenRecord(id, damage)}. Nothing is undone from it`);
  if (!attempt(() => statSync(workspace).isDirectory()))
    throw new ProctorError(`The workspace of run ${id} is not on this machine: ${oneLine(workspace)}`);

  // New contents stay in memory until the undo is applied, so that a dry run stores nothing.
  const unsaved = new Map<string, Buffer>();
  const stored = new Set<string>();
  const isStored = (hash: string) => store.blobs.checksumOf([hash]) !== undefined;
  const blobs: BlobStore = {
    blob: (hash) => unsaved.get(hash) ?? reader.blob(hash),
    put(bytes) {
      const hash = sha256(bytes);
      if (isStored(hash)) stored.add(hash);
      else unsaved.set(hash, bytes);
      return hash;
    },
  };
  const live = openLiveWorkspace(workspace, blobs);
  const plan = planUndo({ reader, blobs, live }, scope);

  function save(): string {
    const time = Date.now();
    const none = { level: "none", reason: "This is the record of an undo" } as const;
    const record = emptyTrajectory({
      id: newRunId(),
      origin: "recorded",
      agent: "proctor undo",
      task: `Undo run ${id}`,
      undoes: id,
      workspace,
      status: "finished",
      startedAt: time,
      endedAt: time,
      labels: {},
      capture: "portable",
      coverage: { exec: none, read: none, write: none, network: none, model: none },
    });
    record.snapshots = treesOf(plan.changes, live, blobs).map((tree, turn) => ({ turn, time, tree }));
    store.transaction(() => {
      // Once the record is there, `gc` leaves what it needs.
      if (!hasRun(store.db, id) || ![...stored].every(isStored))
        throw new ProctorError("A run that this undo needs was removed meanwhile. Nothing is undone");
      saveTrajectory(store, { ...record, blobs: unsaved });
    });
    return record.run.id;
  }

  return {
    ...plan,
    unrecorded: leftOutFoldersChanged(reader, scope.turn, (path) => isInScope(scope, path)),
    apply(onSaved) {
      for (const path of plan.considered) attempt(() => live.discardDraft(path));
      if (plan.changes.length === 0) return [];
      const saved = save();
      onSaved?.(saved);
      return makeChanges(live, plan.changes);
    },
  };
}

/** The changed paths before and after, with the folders that they lie in. */
function treesOf(changes: Change[], live: LiveWorkspace, blobs: BlobStore): string[] {
  const states = new Map<string, State[]>(changes.map(({ path, from, to }) => [path, [from, to]]));
  for (const path of states.keys()) {
    const folder = dirname(path);
    if (folder !== "." && !states.has(folder)) states.set(folder, [live.read(folder), live.read(folder)]);
  }
  const emptied = (state: State) => (state?.type === "directory" ? { ...state, hash: EMPTY_TREE } : state);
  const paths = [...states.keys()].sort();
  return [0, 1].map((side) =>
    editTree(
      blobs,
      EMPTY_TREE,
      paths.map((path) => [path, emptied(states.get(path)?.[side])]),
    ),
  );
}

function makeChanges(live: LiveWorkspace, changes: Change[]): Conflict[] {
  const failures = new Map<string, string>();
  /**
   * Acts only if the path is still as planned, since an edit made after planning has no copy in the store.
   */
  function step(path: string, expected: State, act: () => void): void {
    if (failures.has(path)) return;
    try {
      if (sameNode(live.read(path), expected)) act();
      else failures.set(path, "it changed while the undo was running");
    } catch (error) {
      failures.set(path, codeOf(error) ? `it cannot be changed (${codeOf(error)})` : messageOf(error));
    }
  }
  // Keep each folder writable by its owner until its contents are done, in case it is read-only.
  const opened = (state: State) =>
    state?.type === "directory" ? { ...state, mode: state.mode | 0o700 } : state;
  const isRemovedFirst = ({ from, to }: Change) => !to || isFolder(from) !== isFolder(to);
  const deepestFirst = changes.toReversed();

  for (const { path, from } of changes)
    if (from?.type === "directory") step(path, from, () => live.setMode(path, from.mode | 0o700));
  for (const change of deepestFirst) {
    const { path, from } = change;
    if (from && isRemovedFirst(change)) step(path, opened(from), () => live.remove(path, from));
  }
  for (const change of changes) {
    const { path, from } = change;
    const to = opened(change.to);
    if (to && !(isFolder(from) && isFolder(to)))
      step(path, isRemovedFirst(change) ? undefined : from, () => live.write(path, to));
  }
  for (const { path, from, to } of deepestFirst)
    if (to?.type === "directory")
      step(path, opened(isFolder(from) ? from : to), () => live.setMode(path, to.mode));
  return [...failures].map(([path, reason]) => ({ path, reason }));
}
