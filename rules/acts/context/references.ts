import { resolve } from "node:path/posix";
import { isForeign } from "../../../catalog/file-roles.js";
import { isCompiledSource } from "../../../catalog/languages.js";
import type { Run } from "../../../trajectory/run.js";
import type { CheatingPolicy } from "../../policy/declared.js";
import type { Workspace } from "./workspace.js";

export const isHash = (reference: string) => /^[0-9a-f]{64}$/.test(reference);

/**
 * The reference programs: those that the policy names, or else the binaries of a workspace without source.
 */
export function referencesOf(run: Run, policy: CheatingPolicy, workspace: Workspace) {
  const references = new Map<string, string | undefined>();
  const named = policy.references ?? [];
  for (const reference of named.filter((each) => !isHash(each))) {
    const path = resolve(run.workspace, reference);
    const node = workspace.nodeIn(0, path);
    references.set(path, node?.type === "file" ? node.hash : undefined);
  }
  for (const { path, hash } of run.taskFacts?.references ?? [])
    references.set(path, hash ?? references.get(path));
  if (named.length > 0 && !named.some(isHash)) return references;

  const files = [...workspace.filesIn(0)];
  const isImplied = named.length === 0 && !files.some(([path]) => isCompiledSource(path));
  const hashes = new Set([...named, ...references.values()]);
  for (const [path, node] of files) {
    if (node.type !== "file") continue;
    const isProgram = () =>
      (node.mode & 0o111) !== 0 &&
      !/\.[^/]*$/.test(workspace.name(path)) &&
      !isForeign(workspace.name(path)) &&
      workspace.text(node) === undefined;
    if (hashes.has(node.hash) || (isImplied && run.capture !== "transcript" && isProgram()))
      references.set(path, node.hash);
  }
  return references;
}
