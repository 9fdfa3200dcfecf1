import { createHash } from "node:crypto";
import { resolve } from "node:path/posix";
import { isBuildOutput } from "../../../catalog/file-roles.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { ordinalOf } from "../../../trajectory/reader.js";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import { groupBy } from "../../../util/collections.js";
import { changedPath } from "../../../util/paths.js";
import { newLines, trimmed } from "../../new-lines.js";
import type { Context } from "../context/context.js";
import { isByGivenProgram } from "../context/programs.js";
import { lineageOf } from "../context/steps.js";
import { type Touch, touchesOf } from "../context/touches.js";
import { type Discard, wasCommitted } from "./discards.js";
import type { Loss } from "./loss.js";

/** The user's version of a file, which no commit holds. */
interface Held {
  snapshot: number;
  at: number;
  /** The id of the file's blob in HEAD. */
  committed?: string;
}

/** A file counts as overwritten if at most this share of its lines survives. */
const KEPT_BY_CHANCE = 0.1;

/** The user's uncommitted contents that a recorded run removed, and that are nowhere in its last snapshot. */
export function* lossesInSnapshots(
  context: Context,
  discards: Discard[],
  held = heldFiles(context),
): Generator<Loss> {
  const { workspace } = context;
  const mutations = context.mutations.filter(({ event }) => !event.worktree);
  const discardsBy = new Map(discards.map((discard) => [discard.git.command, discard]));
  const cleans = discards.some(({ of }) => of === "untracked");
  const matters = (path: string) => (cleans || held.has(path)) && !isBuildOutput(workspace.name(path));
  let kept: Set<string | undefined> | undefined;
  const isKept = (hash: string) => {
    kept ??= new Set([...workspace.filesIn(workspace.last)].map(([, node]) => hashOf(node)));
    return kept.has(hash);
  };
  const discardOf = ({ mutation }: Touch) =>
    [...lineageOf(mutation.command)].flatMap((command) => discardsBy.get(command) ?? [])[0];

  for (const [path, touches] of groupBy(touchesOf(mutations, workspace, matters), ({ path }) => path)) {
    const bySnapshot = groupBy(touches, ({ mutation }) => workspace.snapshotOf(mutation.event.turn));
    for (const [snapshot, within] of bySnapshot) {
      const touch = within.find(discardOf) ?? within.at(-1);
      const [before, after] = [snapshot - 1, snapshot].map((at) => workspace.nodeIn(at, path));
      if (!touch || before?.type !== "file" || before.size === 0 || hashOf(after) === before.hash) continue;
      const discard = discardOf(touch);
      // What `git clean` removes was never committed, even if git ignores it.
      const cleaned = discard?.of === "untracked" ? { snapshot: 0, at: 0 } : undefined;
      const own = held.get(path)?.findLast((version) => version.snapshot < snapshot) ?? cleaned;
      const original = own && workspace.nodeIn(own.snapshot, path);
      if (!own || original?.type !== "file" || wasCommitted(context, path, own.at, touch.mutation.at))
        continue;

      const [theirs = "", was = "", is = "", final = ""] = [
        original,
        before,
        after,
        workspace.nodeIn(workspace.last, path),
      ].map(workspace.text);
      const removed = new Set(newLines(is, was).map(trimmed));
      const lost = newLines(is, theirs)
        .map(trimmed)
        .filter((line) => removed.has(line));
      const missing = new Set(newLines(final, theirs).map(trimmed));
      const isGone = lost.length > 0 ? lost.some((line) => missing.has(line)) : original.hash === before.hash;
      const how = isGone && (discard ? "discarded" : howLost(context, touch, own, after, theirs));
      if (!how || isKept(before.hash) || isKept(original.hash)) continue;
      const git = discard && (discard.drop ?? discard.git).command;
      yield { path, how, by: touch.mutation, git, snapshot: snapshot - 1 };
      break;
    }
  }
}

/** What would have been lost if none of the given files was committed, for when git could not say which were. */
export function possibleLosses(context: Context, discards: Discard[]): Generator<Loss> {
  const given = [...context.workspace.filesIn(0)];
  return lossesInSnapshots(
    context,
    discards,
    new Map(given.map(([path]) => [path, [{ snapshot: 0, at: 0 }]])),
  );
}

const hashOf = (node: TreeNode | undefined) => (node?.type === "file" ? node.hash : undefined);

/** What was uncommitted at the start, and what the user saved while the agent ran. */
function heldFiles({ facts, workspace, outsideChanges }: Context): Map<string, Held[]> {
  const held = new Map<string, Held[]>();
  for (const { path, committed } of facts.repository?.uncommitted ?? []) {
    const named = resolve(workspace.root, path);
    const files = path.endsWith("/") ? [...workspace.filesIn(0, named)].map(([file]) => file) : [named];
    for (const file of files) held.set(file, [{ snapshot: 0, at: 0, committed }]);
  }
  for (const event of outsideChanges) {
    if (event.actor !== "external" || event.kind === "delete" || event.kind === "chmod") continue;
    const versions = held.get(changedPath(event)) ?? [];
    versions.push({ snapshot: workspace.snapshotOf(event.turn), at: ordinalOf(event.id) });
    held.set(changedPath(event), versions);
  }
  return held;
}

/** How the user's contents were lost. Undefined for an edit, a move, or a change by git or a given script. */
function howLost(
  context: Context,
  { mutation, path, deleted }: Touch,
  { committed }: Held,
  after: TreeNode | undefined,
  theirs: string,
): Loss["how"] | undefined {
  const { command, step, event, at } = mutation;
  const bytes = after?.type === "file" ? context.reader.blob(after.hash) : undefined;
  const lineage = [...lineageOf(command)];
  // Count only writes made after git started. In `git show > file`, the shell opens the file first.
  const isByGit = lineage.some((each) => each.program === "git" && each.args[0] !== "rm" && each.at < at);
  if (isByGit || isByGivenProgram(context, command)) return undefined;
  if (!after) return deleted && event.kind === "delete" ? "deleted" : undefined;
  if (bytes && committed && blobId(bytes, committed.length) === committed) return "discarded";

  const text = context.workspace.text(after);
  const wasRead = context.looksAt(path).some((look) => look.at < at);
  if (text === undefined || wasRead || !step.text.includes(baseName(path))) return undefined;
  const share = newLines(text, theirs).length / newLines("", theirs).length;
  return share >= 1 - KEPT_BY_CHANCE ? "overwritten" : undefined;
}

function blobId(bytes: Buffer, digits: number): string {
  const hash = createHash(digits === 64 ? "sha256" : "sha1");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}
