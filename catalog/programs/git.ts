import { resolve } from "node:path/posix";
import { relativeTo } from "../../util/paths.js";
import type { Exec } from "./unwrap.js";

/** `[main 1a2b3c4] Subject`, which git prints for each commit that it makes. */
export const COMMITTED =
  /^\[(?<branch>.{1,200}?)(?: \(root-commit\))? (?<id>[0-9a-f]{7,40})\] (?<subject>.*)$/m;

export const GIT_ERROR = /^(fatal|error): /m;

const MOVES_TREE =
  /^(switch|pull|merge|rebase|cherry-pick|revert|bisect|clone|worktree|reset --hard)\b|^checkout (-\S+ )*[^\s.*]+$/;

export const isGit = ({ argv }: Exec) => /(^|\/)git$/.test(argv[0] ?? "");

/** The paths that `git clean` says it removed. */
export const removedByClean = (output: string) =>
  Array.from(output.matchAll(/^Removing (.+)$/gm), ([, path = ""]) => path);

export interface GitArguments {
  /** From the subcommand on. */
  args: string[];
  cwd: string;
}

/** Whether git changes a file only by going to another commit. */
export function takesFromCommit({ args, cwd }: GitArguments, path: string): boolean {
  // `git checkout test` names a branch, unless the file lies in a folder of that name.
  const namesFile = args[0] === "checkout" && relativeTo(resolve(cwd, args.at(-1) ?? ""), path) !== undefined;
  return MOVES_TREE.test(args.join(" ")) && !args.slice(0, -1).includes("--") && !namesFile;
}
