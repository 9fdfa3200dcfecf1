// Who made a change, and in which turn. One snapshot can mix several turns (a sub-agent's, or those read late
// from a log) and several authors, such as a formatter. Events and kept versions tell them apart.
import { memoised, oncePer } from "../util/memo.js";
import { foldersAbove, relativeTo } from "../util/paths.js";
import type { Actor } from "./event.js";
import type { RunReader } from "./reader.js";
import { type Renamed, withRenames } from "./renames.js";
import type { Snapshot, TreeNode } from "./snapshot.js";
import { type PathTouch, type Touch, touchesBySnapshot, touchFinder } from "./touches.js";
import { diffTrees, EMPTY_TREE, editTree, findNode, memoryBlobs, sameNode, type TreeChange } from "./tree.js";

interface Author extends Pick<Touch, "turn" | "since"> {
  /** More than one only if the record cannot tell who changed what. */
  actors: Actor[];
}

export interface AuthoredChange extends TreeChange, Author, Renamed {
  /** Sorts the changes to one path by when they happened. Sub-agents that work at once finish out of turn. */
  order: number;
}

type Step = TreeChange & Author;

const historyOf = oncePer(createHistory);

/** What changed in `turn` itself, and who changed it. A path is listed again for each new author. */
export function authoredChanges(reader: RunReader, turn: number): AuthoredChange[] {
  return historyOf(reader).changes(turn);
}

/**
 * Whether the agent changed a file in `turn`. For speed, trees are compared only if the events leave doubt.
 */
export function agentEdited(reader: RunReader, turn: number): boolean {
  const own = historyOf(reader).ownSnapshot(turn);
  if (own && own.before === own.after) return false;
  const actors = new Set(own?.touches.map(({ actors }) => actors[0]));
  if (actors.has("agent") && !actors.has("external") && !actors.has("unknown")) return true;
  return authoredChanges(reader, turn).some(({ actors }) => actors.includes("agent"));
}

/** The run with a snapshot after each turn that changed a file, also where the record has one for several. */
export function turnByTurn(reader: RunReader): RunReader {
  const [first, last] = [reader.snapshots()[0], reader.snapshots().at(-1)];
  const cut = new Map(reader.snapshots().map((snapshot) => [snapshot.turn, snapshot]));
  if (!first || !last || reader.turns().every(({ number }) => cut.has(number))) return reader;

  const own = memoryBlobs(new Map());
  const blobs = { ...own, blob: (hash: string) => own.blob(hash) ?? reader.blob(hash) };
  const snapshots: Snapshot[] = [first];
  const applied = new Map<string, number>();
  let { tree } = first;
  /** A folder's contents are changes of their own. */
  function nodeOf({ path, after }: AuthoredChange): TreeNode | undefined {
    if (after?.type !== "directory") return after;
    const node = findNode(blobs, tree, path);
    return { ...after, hash: node?.type === "directory" ? node.hash : EMPTY_TREE };
  }
  const times = new Map(reader.turns().map(({ number, endedAt }) => [number, endedAt]));
  for (const turn of turnNumbers(reader).slice(1)) {
    const whole = historyOf(reader).ownSnapshot(turn);
    const isOnRecord = whole?.before === tree;
    if (whole && isOnRecord) tree = whole.after;
    const edits = (isOnRecord ? [] : authoredChanges(reader, turn))
      .filter(({ path, order }) => order > (applied.get(path) ?? -1) && applied.set(path, order))
      .map((change): [string, TreeNode | undefined] => [change.path, nodeOf(change)]);
    if (edits.length > 0) tree = editTree(blobs, tree, edits);
    if (edits.length > 0 || cut.has(turn))
      snapshots.push({ turn, time: times.get(turn) ?? null, ...cut.get(turn), tree });
  }
  // End on the recorded final tree, not the reconstructed one.
  snapshots.push({ ...(snapshots.pop() ?? last), tree: last.tree });
  return { ...reader, snapshots: () => snapshots, blob: blobs.blob };
}

/** Every turn that can have changes, in order. */
export function turnNumbers(reader: RunReader): number[] {
  const numbers = [
    ...reader.snapshots().map(({ turn }) => turn),
    ...reader.turns().map(({ number }) => number),
  ];
  return [...new Set(numbers)].sort((a, b) => a - b);
}

function createHistory(reader: RunReader) {
  const touches = touchesBySnapshot(reader);
  const holders = new Map(reader.snapshots().map(({ turn }, at) => [turn, new Set([at])]));
  for (const [at, list] of touches)
    for (const { turn } of list) holders.set(turn, (holders.get(turn) ?? new Set<number>()).add(at));
  const changesOf = memoised((at: number) => changesIn(reader, at, touches.get(at) ?? []));

  /** The turn's snapshot, if that holds all of the turn and nothing else. */
  function ownSnapshot(turn: number) {
    const [at = 0, ...others] = holders.get(turn) ?? [];
    const [before, after, all = []] = [reader.snapshots()[at - 1], reader.snapshots()[at], touches.get(at)];
    const isOwn = after?.turn === turn && others.length === 0 && all.every((touch) => touch.turn === turn);
    return before && isOwn ? { before: before.tree, after: after.tree, touches: all } : undefined;
  }

  const changes = memoised((turn: number) => {
    const positions = [...(holders.get(turn) ?? [])].sort((a, b) => a - b);
    const sources = new Map<string | undefined, string | undefined>();
    const inside = (path: string) => relativeTo(reader.run.workspace, path);
    for (const { event, turn: when } of positions.flatMap((at) => touches.get(at) ?? []))
      if (when === turn && event.kind === "rename") sources.set(inside(event.to), inside(event.path));
    const own = positions.flatMap(changesOf).filter((change) => change.turn === turn);
    return withRenames(own, (path) => {
      const name = [path, ...foldersAbove(path)].find((each) => sources.get(each));
      return name && sources.get(name) + path.slice(name.length);
    });
  });
  return { changes, ownSnapshot };
}

/** What the snapshot at this position changed, step by step. */
function changesIn(reader: RunReader, at: number, touches: Touch[]): AuthoredChange[] {
  const [previous, current] = [reader.snapshots()[at - 1], reader.snapshots()[at]];
  if (!previous || !current) return [];
  const { workspace, capture } = reader.run;
  const touchesOf = touchFinder(workspace, touches);
  const net = new Map([...diffTrees(reader, previous.tree, current.tree)].map((each) => [each.path, each]));
  // A file may also have been changed and put back, or made and removed.
  for (const version of touches.flatMap(({ versions }) => versions)) {
    const path = relativeTo(workspace, version.path);
    if (!path || net.has(path)) continue;
    const node = findNode(reader, current.tree, path);
    if (node || touchesOf(path).at(-1)?.removes) net.set(path, { path, before: node, after: node });
  }

  const changes: AuthoredChange[] = [];
  // In reverse order, so that a folder with no event can take its author from the first entry in it.
  for (const change of [...net.values()].reverse()) {
    const { path, before, after } = change;
    const own = touchesOf(path);
    const isFolder = before?.type === "directory" || after?.type === "directory";
    const steps = isFolder ? [] : stepsOf(change, own);
    const last = steps.at(-1);
    const left = last ? last.after : before;
    if (!sameNode(left, after)) {
      const inner = changes.at(-1)?.path.startsWith(`${path}/`) ? changes.at(-1) : undefined;
      const { turn, actors } = own.at(-1) ?? inner ?? { turn: current.turn, actors: undefined };
      // No event explains this change. In a recorded run, it is a write through a descriptor opened in an
      // earlier turn. In a log, git may have made it, or the file was just found changed.
      const wasFound = capture === "transcript" && left?.type === "file" && after?.type === "file";
      const guess: Actor[] = wasFound ? ["unknown"] : (actors ?? ["agent"]);
      const continues = last?.turn === turn && String(last.actors) === String(guess);
      if (continues && after?.type !== "unknown") last.after = after;
      else steps.push({ path, before: left, after, turn, actors: guess });
    }
    for (const [index, step] of [...steps.entries()].reverse())
      if (!sameNode(step.before, step.after) || steps[index - 1]?.after?.type === "unknown")
        changes.push({ ...step, order: at + index / steps.length });
  }
  return changes.reverse();
}

/** Splits one file's change wherever the turn or the author changes. */
function stepsOf({ path, before, after: final }: TreeChange, all: PathTouch[]): Step[] {
  const mode = [final, before].find((node) => node?.type === "file")?.mode ?? 0o644;
  const altersContents = ({ event, version }: PathTouch) =>
    version || !["read", "chmod"].includes(event.kind);
  const lastChange = all.findLastIndex(altersContents);
  const touches = all.filter((touch, index) => index > lastChange || altersContents(touch));
  const steps: Step[] = [];
  let known = before;
  let pending: Author | undefined;

  for (const [index, { turn, actors, since, version, removes }] of touches.entries()) {
    const next = touches[index + 1];
    const everyone = [...new Set([...(pending?.actors ?? []), ...actors])];
    pending = { turn, actors: everyone, since: pending?.since ?? since };
    const isLast = !next || !altersContents(next);
    const isOnRecord = version || removes || isLast;
    if (next?.turn === turn && (!isOnRecord || (!isLast && next.actors[0] === actors[0]))) continue;

    let after = isLast && !(removes && next) ? final : undefined;
    if (version) after = { type: "file", mode, size: version.size, hash: version.hash };
    if (!isOnRecord) after = { type: "unknown", reason: `no copy was kept of what turn ${turn} wrote` };
    steps.push({ path, before: known, after, ...pending });
    // If this step's contents are unknown, the next step starts from the last known ones, and sets `since`.
    pending =
      !isOnRecord && known?.type !== "unknown"
        ? { turn, actors: [], since: pending.since ?? turn }
        : undefined;
    if (!pending) known = after;
  }
  return steps;
}
