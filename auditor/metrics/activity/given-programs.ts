import { resolve } from "node:path";
import type { EventOf } from "../../../trajectory/event.js";
import { isBinary, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode, walkTree } from "../../../trajectory/tree.js";
import { changedPath, relativeTo } from "../../../util/paths.js";

/**
 * Tells a compiled program that came with the task from the agent's own build. Both may have one name, and the
 * given one may be moved or copied, so the hash decides. Feed it a run's events in order.
 */
export function watchGivenPrograms(reader: RunReader) {
  const { workspace, taskFacts } = reader.run;
  const changedIn = new Map<string, number>();
  const isCompiled = new Map<string, boolean>();
  let givenHashes: Set<string> | undefined;

  function isGiven(hash: string): boolean {
    givenHashes ??= new Set(
      [...walkTree(reader, treeAt(reader, 0))].flatMap(([, node]) => (node.type === "file" ? node.hash : [])),
    );
    if (givenHashes.has(hash) && !isCompiled.has(hash))
      isCompiled.set(hash, isBinary(reader.blob(hash) ?? Buffer.alloc(0)));
    return isCompiled.get(hash) === true;
  }

  return {
    noteChange(event: EventOf<"write" | "delete" | "rename" | "link">): void {
      changedIn.set(changedPath(event), event.turn);
    },
    /** Undefined for a program that is not the task's at all, such as a tool on the PATH. */
    startsGivenProgram({ cwd, path: named, turn, inferred }: EventOf<"exec">): boolean | undefined {
      if (inferred && !named.includes("/")) return undefined;
      const path = resolve(cwd, named);
      const name = relativeTo(workspace, path);
      if (!name) return taskFacts?.references?.some((reference) => reference.path === path) || undefined;
      // Use the snapshot before this turn unless the file has changed already: a later rebuild must not
      // count.
      const node = findNode(
        reader,
        treeAt(reader, changedIn.get(path) === turn ? turn : Math.max(0, turn - 1)),
        name,
      );
      return node?.type === "file" ? isGiven(node.hash) : undefined;
    },
  };
}
