import { isCode } from "../../../catalog/languages.js";
import { isGit } from "../../../catalog/programs/git.js";
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { FINAL, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode, MOST_LISTED_EXCLUSIONS } from "../../../trajectory/tree.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import { linesOfCall } from "./call-lines.js";
import { type Fact, factOf } from "./fact.js";
import type { FileEvent } from "./files.js";
import { isTool } from "./processes.js";
import { isNamedByCall } from "./typed.js";

/**
 * What the agent leaves in folders that snapshots leave out, going by its events. What a build or an install
 * put there is marked `generatedIn`, and counts only for a rule that names that folder.
 */
export function leftOutFiles(reader: RunReader) {
  const { workspace, excluded = [] } = reader.run;
  const listed = new Set(excluded.map(({ path }) => path));
  const files = new Map<string, { event: FileEvent; folder: string; created: boolean }>();

  function folderOf(path: string): string | undefined {
    const names = relativeTo(workspace, path)?.split("/") ?? [];
    for (let depth = 1; depth <= names.length && names[0] !== ".git"; depth++) {
      const folder = names.slice(0, depth).join("/");
      const isUnlisted =
        listed.size >= MOST_LISTED_EXCLUSIONS && !findNode(reader, treeAt(reader, FINAL), folder);
      if (listed.has(folder) || isUnlisted) return `${workspace}/${folder}`;
    }
    return undefined;
  }

  function see(event: FileEvent): void {
    if (listed.size === 0 || event.outcome === "failed" || event.blocked) return;
    if (event.kind === "delete" || event.kind === "rename") files.delete(event.path);
    if (event.kind === "delete" || event.actor !== "agent" || (event.kind === "write" && event.directory))
      return;
    const path = changedPath(event);
    const folder = folderOf(path);
    // Skip a file that is excluded for its size: snapshots still list it, with unknown contents.
    if (!folder || (folder === path && !("directory" in event && event.directory))) return;
    const created = files.get(path)?.created ?? (event.kind !== "write" || event.created === true);
    files.set(path, { event, folder, created });
  }

  function* facts(): Generator<Fact> {
    const isByTool = files.size > 0 ? toolWrites(reader) : () => false;
    for (const [path, { event, folder, created }] of files) {
      const fact = factOf(reader, event, "added", { path });
      const isFolder = "directory" in event && event.directory;
      const named = isNamedByCall(fact);
      if (isByTool(event, named) || !(named || isFolder || isCode(path))) fact.generatedIn = folder;
      if (created) yield* (["create", "fileName"] as const).map((kind) => ({ ...fact, kind }));
      const lines = linesOfCall(fact.call, workspace, path);
      if (!lines) yield { ...fact, unreadable: true };
      for (const text of lines ?? []) yield { ...fact, text };
    }
  }

  return { see, facts };
}

/** Tells a write by a package manager, a build, a test run or git from one that the agent made itself. */
function toolWrites(reader: RunReader): (event: FileEvent, named: boolean) => boolean {
  const processes = new Map<number | null | undefined, boolean>();
  const calls = new Set<string>();
  for (const exec of reader.events({ kinds: ["exec"] })) {
    if (exec.outcome === "failed") continue;
    // Only the agent's execs count, because the harness itself may have been started by `npx`.
    const tool =
      exec.actor === "agent" &&
      (processes.get(exec.pid) || processes.get(exec.ppid) || isGit(exec) || readingsOf(exec).some(isTool));
    if (exec.pid !== null) processes.set(exec.pid, tool);
    if (tool) calls.add(`${exec.turn} ${exec.toolCall}`);
  }
  // A fork that started no program has no exec of its own.
  return ({ pid, turn, toolCall }, named) =>
    processes.get(pid) ?? (!named && calls.has(`${turn} ${toolCall}`));
}
