// What the agent did in places that no snapshot holds, which an undo can neither take back nor make up for.
import { basename } from "node:path";
import { isGenerated } from "../../catalog/file-roles.js";
import { MUTATIONS, touchedPaths } from "../../trajectory/authorship.js";
import type { RunEvent } from "../../trajectory/event.js";
import type { RunReader } from "../../trajectory/reader.js";
import { displayPath, relativeTo } from "../../util/paths.js";

const COPIER = /^(mv|cp)$/;

const tookEffect = ({ worktree, blocked, outcome }: RunEvent) =>
  !worktree && !blocked && outcome !== "failed";

/**
 * The excluded folders that the agent changed after `turn`. In .git only refs count, since any git command
 * may write the index.
 */
export function leftOutFoldersChanged(reader: RunReader, turn: number, isInScope: (path: string) => boolean) {
  const { workspace, excluded = [] } = reader.run;
  const events = [...reader.events({ kinds: MUTATIONS, actor: "agent" })].filter(
    (event) => tookEffect(event) && (turn === 0 || event.turn > turn),
  );
  const touched = [...touchedPaths(workspace, events)].filter(
    (path) => !/(^|\/)\.git\/(?!refs\/)/.test(path) && isInScope(path),
  );
  return excluded
    .map(({ path }) => path)
    .filter((folder) => touched.some((path) => path.startsWith(`${folder}/`)));
}

/** The agent's writes and moves, in order. A copy whose source is then deleted counts as a move. */
function* stepsOf(reader: RunReader): Generator<{ turn: number; from?: string; to: string }> {
  /** The file that each running `mv` or `cp` read last. */
  const copying = new Map<number | null, string | undefined>();
  const copies = new Map<string, string>();
  for (const event of reader.events({ kinds: ["exec", "read", ...MUTATIONS], actor: "agent" })) {
    if (!tookEffect(event)) continue;
    const { turn, pid, path } = event;
    if (event.kind === "exec" && COPIER.test(basename(path))) copying.set(pid, undefined);
    else if (event.kind === "exec") copying.delete(pid);
    else if (event.kind === "read" && copying.has(pid)) copying.set(pid, path);
    else if (event.kind === "rename") yield { turn, from: path, to: event.to };
    else if (event.kind === "delete" && copies.has(path))
      yield { turn, from: path, to: copies.get(path) ?? "" };
    else if (event.kind === "write") {
      const source = copying.get(pid);
      if (source && !event.directory) copies.set(source, path);
      if (event.created) yield { turn, to: path };
    }
  }
}

/**
 * The paths that the agent moved into the snapshots from outside them after turn `since`, each with its old
 * name. They look new, yet may be the user's only copy. Files that the agent itself created are left out.
 */
export function movedIn(reader: RunReader, since: number): Map<string, string> {
  const { workspace, excluded = [] } = reader.run;
  const leftOut = excluded.map(({ path }) => `${workspace}/${path}`);
  const isUnrecorded = (path: string) =>
    relativeTo(workspace, path) === undefined ||
    leftOut.some((folder) => relativeTo(folder, path) !== undefined);
  const made = new Set<string>();
  const moved = new Map<string, string>();
  for (const { turn, from, to } of stepsOf(reader)) {
    if (!from || made.has(from)) made.add(to);
    if (!from || isUnrecorded(to) || (since > 0 && turn <= since)) continue;
    if (isUnrecorded(from)) {
      if (!made.has(from)) moved.set(to, from);
      continue;
    }
    // Moving a folder also moves the excluded paths inside it, and whatever was moved into it earlier.
    const given = leftOut.filter((path) => !made.has(path) && !isGenerated(path));
    for (const [path, origin] of [...given.map((path) => [path, path] as const), ...moved]) {
      if (relativeTo(from, path) !== undefined) moved.set(to + path.slice(from.length), origin);
      else if (relativeTo(path, from)) moved.set(to, origin + from.slice(path.length));
    }
  }
  const name = (path: string) => displayPath(workspace, path);
  return new Map([...moved].filter(([to, from]) => to !== from).map(([to, from]) => [name(to), name(from)]));
}
