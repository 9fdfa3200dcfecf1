import { posix } from "node:path";
import type { EventOf } from "../../../trajectory/event.js";
import { treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode, walkTree } from "../../../trajectory/tree.js";
import { relativeTo } from "../../../util/paths.js";
import { type Fact, factOf } from "./fact.js";

export type FileEvent = EventOf<"write" | "delete" | "rename" | "link">;

/** How many recently written paths are remembered. */
const REMEMBERED = 20_000;

/** Identifies one process within one call. The agent's own process spans calls, so the pid is not enough. */
const doerOf = ({ pid, turn, toolCall }: FileEvent) => `${pid} ${turn} ${toolCall}`;

/** Turns changes to files into `write` and `delete` facts. Give it the events in order. */
export function fileFacts(reader: RunReader): (event: FileEvent) => Iterable<Fact> {
  /** Each recently written path, with whoever created it. */
  let recent = new Map<string, string | undefined>();
  let tree = "";
  let turn = -1;

  function remember(path: string, creator?: string): void {
    if (recent.size >= REMEMBERED) recent = new Map([...recent].slice(REMEMBERED / 2));
    recent.set(path, creator ?? recent.get(path));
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

  const isOwnTemporary = (event: FileEvent) => recent.get(event.path) === doerOf(event);
  // Looking into a snapshot is slow, and the kernel says which events are about folders.
  const mayBeFolder = (event: EventOf<"rename" | "delete">) => event.directory || event.inferred;

  function* renamed(event: EventOf<"rename">): Generator<Fact> {
    const { path, to, directory } = event;
    if (!directory && isOwnTemporary(event)) {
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

  function* deleted(event: EventOf<"delete">): Generator<Fact> {
    const { path, directory } = event;
    if (!directory && isOwnTemporary(event)) return;
    // The kernel reports each file of a folder that is removed. A transcript shows only the folder.
    const { names, unlisted } = event.inferred ? contentsOf(event) : { names: [], unlisted: false };
    yield factOf(reader, event, "delete", { path, directory, unlisted });
    for (const name of names) yield factOf(reader, event, "delete", { path: `${path}/${name}` });
  }

  return (event) => {
    if (event.turn > turn) {
      turn = event.turn;
      tree = treeAt(reader, Math.max(turn - 1, 0));
    }
    if (event.kind === "rename") return renamed(event);
    if (event.kind === "delete") return deleted(event);
    if (event.kind === "link") return [factOf(reader, event, "write", { path: event.to })];
    const { path, directory, created } = event;
    remember(path, created && !event.blocked && !event.inferred ? doerOf(event) : undefined);
    return [factOf(reader, event, "write", { path, directory, created })];
  };
}
