import { isBuildOutput, isLockFile } from "../../../catalog/file-roles.js";
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { isBuild } from "../../../catalog/runners.js";
import { isBinary } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { isFile } from "../../../trajectory/renames.js";
import type { TreeNode } from "../../../trajectory/snapshot.js";
import { sameNode } from "../../../trajectory/tree.js";
import { type AuthoredChange, authoredChanges, turnNumbers } from "../../../trajectory/turn-changes.js";
import { matchLines, wholeLines } from "../../../util/line-diff.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import { sum } from "../counts.js";
import type { Steps } from "./steps.js";

export interface Growth {
  turn: number;
  added: number;
  removed: number;
  /** Lines added less lines removed, up to and including this turn. */
  net: number;
}

export interface LargestEdit {
  turn: number;
  path: string;
  added: number;
  /** Of all the lines that the agent added, from 0 to 1. */
  share: number;
}

export interface CodeFigures {
  /** One row for each turn in which the agent changed a file. */
  growth: Growth[];
  /** The most lines added to one file in one turn; null if none were added. */
  largestEdit: LargestEdit | null;
  /** Each file's state before the agent first touched it, against its state after it last did. */
  files: { created: number; modified: number; deleted: number };
  /** Changes whose lines are not in `growth`, because the record lacks the file's contents. */
  uncountedEdits: number;
}

/** A file before the agent's first change to it, and after its last. */
type Span = Pick<AuthoredChange, "before" | "after">;

/** Counts only what the agent wrote: build output, lock files and a person's edits during the run are left out. */
export function* codeFiguresOf(reader: RunReader): Steps<CodeFigures> {
  const growth: Growth[] = [];
  const spans = new Map<string, Span>();
  const lastKnown = new Map<string, TreeNode | undefined>();
  let largest: Omit<LargestEdit, "share"> | undefined;
  let uncountedEdits = 0;
  const built = yield* builtFilesOf(reader);
  /** A built file counts as build output until the agent writes it, so deleting it is not counted either. */
  const isBuilt = new Map<string, boolean>();

  for (const turn of turnNumbers(reader)) {
    yield;
    for (const [path, byBuild] of built.get(turn) ?? []) isBuilt.set(path, byBuild);
    const changes = authoredChanges(reader, turn).filter(
      (change) => isAgentsFile(change) && !isBuilt.get(change.path),
    );
    if (changes.length === 0) continue;
    const row = { turn, added: 0, removed: 0 };
    for (const change of changes) {
      yield;
      // A transcript may not show what an edit did. Its lines count once the contents are known again.
      const before =
        change.before?.type === "unknown" && lastKnown.has(change.path)
          ? lastKnown.get(change.path)
          : change.before;
      if (change.after?.type === "unknown") lastKnown.set(change.path, before);
      const counted = countLines(reader, { ...change, before });
      if (!counted) uncountedEdits++;
      const { added = 0, removed = 0 } = counted ?? {};
      row.added += added;
      row.removed += removed;
      if (added > (largest?.added ?? 0)) largest = { turn, path: change.path, added };
      spans.set(change.path, { before: (spans.get(change.path) ?? change).before, after: change.after });
    }
    growth.push({ ...row, net: (growth.at(-1)?.net ?? 0) + row.added - row.removed });
  }

  const allAdded = sum(growth.map(({ added }) => added));
  return {
    growth,
    largestEdit: largest ? { ...largest, share: largest.added / allAdded } : null,
    files: countFiles(spans.values()),
    uncountedEdits,
  };
}

function countFiles(spans: Iterable<Span>): CodeFigures["files"] {
  const files = { created: 0, modified: 0, deleted: 0 };
  for (const { before, after } of spans) {
    if (!isFile(before) && isFile(after)) files.created++;
    else if (isFile(before) && !isFile(after)) files.deleted++;
    else if (isFile(before) && JSON.stringify(before) !== JSON.stringify(after)) files.modified++;
  }
  return files;
}

const isMadeByTools = (path: string) => isBuildOutput(path) || isLockFile(path);

function isAgentsFile({ path, actors, before, after }: AuthoredChange): boolean {
  return actors.includes("agent") && (isFile(before) || isFile(after)) && !isMadeByTools(path);
}

/** A file that is moved counts once, by what changed on the way. */
function countLines(reader: RunReader, { before, after, moved, movedTo }: AuthoredChange) {
  if (movedTo && !isMadeByTools(movedTo)) return { added: 0, removed: 0 };
  const source = moved && !isMadeByTools(moved.from) ? moved.node : undefined;
  if (source && !before && sameNode(source, after)) return { added: 0, removed: 0 };
  if ([before, after, source].some((node) => node?.type === "unknown")) return undefined;
  function linesOf(node?: TreeNode): string[] {
    const bytes = node?.type === "file" ? reader.blob(node.hash) : undefined;
    return bytes && !isBinary(bytes) ? wholeLines(bytes.toString("latin1")) : [];
  }
  const [left, right] = [linesOf(source ?? before), linesOf(after)];
  const kept = matchLines(left, right).kept.length;
  const overwritten = source ? linesOf(before).length : 0;
  return { added: right.length - kept, removed: left.length - kept + overwritten };
}

const EVENTS_PER_STEP = 200;

/** For each turn, the workspace paths that were written, and whether only a build wrote them. */
function* builtFilesOf(reader: RunReader): Steps<Map<number, Map<string, boolean>>> {
  const building = new Map<string, boolean>();
  const writes: { turn: number; path: string; writer: string; byBuild?: boolean }[] = [];
  let seen = 0;
  for (const event of reader.events({ kinds: ["exec", "write", "rename", "link"], actor: "agent" })) {
    if (++seen % EVENTS_PER_STEP === 0) yield;
    const { turn, pid } = event;
    const writer = `${turn} ${pid}`;
    if (event.kind !== "exec") {
      const path = relativeTo(reader.run.workspace, changedPath(event));
      if (path) writes.push({ turn, path, writer, byBuild: building.get(writer) });
    } else if (pid !== null && !event.inferred) {
      const inherited = building.get(writer) || building.get(`${turn} ${event.ppid}`);
      building.set(writer, inherited || readingsOf(event).some(({ argv }) => isBuild(argv)));
    }
  }

  const turns = new Map<number, Map<string, boolean>>();
  // A shell opens a redirection's file before it starts the program, so fall back on what the process became.
  for (const { turn, path, writer, byBuild = building.get(writer) ?? false } of writes) {
    const paths = turns.get(turn) ?? new Map<string, boolean>();
    turns.set(turn, paths.set(path, byBuild && paths.get(path) !== false));
  }
  return turns;
}
