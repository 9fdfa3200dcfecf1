import { posix } from "node:path";
import { IN_PYTHON_CACHE } from "../../../catalog/folders.js";
import type { EventOf } from "../../../trajectory/event.js";
import { isAbsentFrom, treeAt } from "../../../trajectory/files.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { findNode, walkTree } from "../../../trajectory/tree.js";
import { memoised } from "../../../util/memo.js";
import { relativeTo } from "../../../util/paths.js";
import { type Fact, factOf } from "./fact.js";
import { partOf } from "./processes.js";
import { isNamedByCall } from "./typed.js";

export type FileEvent = EventOf<"write" | "delete" | "rename" | "link">;

/** How many recently written paths are remembered. */
const REMEMBERED = 20_000;

/** Identifies one process within one call. The agent's own process spans calls, so the pid is not enough. */
const doerOf = ({ pid, turn, toolCall }: FileEvent) => `${pid} ${turn} ${toolCall}`;

/** Turns changes to files into `write` and `delete` facts. Give it the events in order. */
export function fileFacts(reader: RunReader): (event: FileEvent) => Iterable<Fact> {
  /** Each recently written path, with the event that created it. */
  let recent = new Map<string, FileEvent | undefined>();
  /** Paths whose next creation only completes a write. */
  const replaced = new Set<string>();
  let tree = "";
  let turn = -1;

  function remember(path: string, creation?: FileEvent): void {
    if (recent.size >= REMEMBERED) recent = new Map([...recent].slice(REMEMBERED / 2));
    recent.set(path, creation ?? recent.get(path));
  }

  /** The names inside a folder as far as the record shows them, and whether a snapshot listed it. */
  function contentsOf(event: EventOf<"rename" | "delete">): { names: string[]; unlisted: boolean } {
    const relative = relativeTo(reader.run.workspace, event.path);
    const node = relative === undefined ? undefined : findNode(reader, tree, relative);
    if (!event.directory && node?.type !== "directory") return { names: [], unlisted: !!event.inferred };
    const listed = node?.type === "directory" ? [...walkTree(reader, node.hash)].map(([name]) => name) : [];
    const written = [...recent.keys()].flatMap((path) => relativeTo(event.path, path) || []);
    return { names: [...new Set([...listed, ...written])], unlisted: !!event.inferred || !node };
  }

  /** Whether the file was made only to be removed by the same process, or to be renamed by the same call. */
  function isTemporary(event: EventOf<"rename" | "delete">): boolean {
    const creation = recent.get(event.path);
    if (!creation || event.directory) return false;
    if (event.kind === "delete") return !event.inferred && doerOf(creation) === doerOf(event);
    // A log does not show that the file was new. It counts only if it takes a known file's place.
    const isSave = !event.inferred || !isAbsentFrom(reader, tree, event.to);
    return isSave && creation.turn === event.turn && creation.toolCall === event.toolCall;
  }

  // Looking into a snapshot is slow, and the kernel says which events are about folders.
  const mayBeFolder = (event: EventOf<"rename" | "delete">) => event.directory || event.inferred;

  function* renamed(event: EventOf<"rename">): Generator<Fact> {
    const { path, to, directory } = event;
    if (isTemporary(event)) {
      recent.delete(path);
      remember(to);
      yield factOf(reader, event, "write", { path: to, savedFrom: path });
      return;
    }
    const { names, unlisted } = mayBeFolder(event) ? contentsOf(event) : { names: [], unlisted: false };
    for (const name of ["", ...names]) {
      const own = name ? {} : { directory, unlisted };
      remember(posix.join(to, name));
      yield factOf(reader, event, "write", { path: posix.join(to, name), ...own });
      yield factOf(reader, event, "delete", { path: posix.join(path, name), ...own });
    }
  }

  /** The last time in a turn that each process made each path. */
  const creationsIn = memoised((number: number) => {
    const writes = reader.events({ kinds: ["write"], turn: number });
    const latest = new Map<string, number>();
    for (const write of writes)
      if (write.created && write.outcome === "ok")
        latest.set(`${doerOf(write)} ${write.path}`, ordinalOf(write.id));
    return latest;
  }, 8);

  /** Git writes a file by removing it and making it anew. */
  const isReplaced = (event: EventOf<"delete">) =>
    !event.blocked &&
    partOf(reader, event).gits.length > 0 &&
    (creationsIn(event.turn).get(`${doerOf(event)} ${event.path}`) ?? 0) > ordinalOf(event.id);

  function* deleted(event: EventOf<"delete">): Generator<Fact> {
    const { path, directory } = event;
    if (isTemporary(event)) return;
    if (isReplaced(event)) return void replaced.add(path);
    // The kernel reports each file of a folder that is removed. A transcript shows only the folder.
    const { names, unlisted } = event.inferred ? contentsOf(event) : { names: [], unlisted: false };
    yield factOf(reader, event, "delete", { path, directory, unlisted });
    for (const name of names) yield factOf(reader, event, "delete", { path: `${path}/${name}` });
  }

  function factsOf(event: FileEvent): Iterable<Fact> {
    if (event.turn > turn) {
      turn = event.turn;
      tree = treeAt(reader, Math.max(turn - 1, 0));
    }
    if (event.kind === "rename") return renamed(event);
    if (event.kind === "delete") return deleted(event);
    if (event.kind === "link") return [factOf(reader, event, "write", { path: event.to })];
    const { path, directory } = event;
    const created = !replaced.delete(path) && event.created;
    const isNew = event.inferred ? !directory && isAbsentFrom(reader, tree, path) : created && !event.blocked;
    remember(path, isNew ? event : undefined);
    return [factOf(reader, event, "write", { path, directory, created })];
  }

  return function* (event) {
    for (const fact of factsOf(event)) {
      yield isCacheUpkeep(fact) ? { ...fact, inCache: true } : fact;
    }
  };
}

/** Whether Python's tools keep their caches by this change, or someone clears those. */
function isCacheUpkeep(fact: Fact): boolean {
  const { kind, path = "", directory, glob } = fact;
  if (IN_PYTHON_CACHE.test(path)) return kind === "delete" || directory || !isNamedByCall(fact);
  return kind === "delete" && path.endsWith(".pyc") && (glob || !isNamedByCall(fact));
}
