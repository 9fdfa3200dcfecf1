// The files that `find -exec` or `xargs` hands to a program. A log does not name them, so a glob stands for them.
import { posix } from "node:path";
import { baseName } from "../../catalog/programs/unwrap.js";
import type { ShellCommand } from "../../catalog/shell/command.js";
import { parseSearch } from "../../catalog/shell/search.js";
import { orHere } from "./invocation.js";

/** The folders that `find` searches, and globs that cover all that it can find. */
export function parseFind(args: string[]): { roots: string[]; globs: string[] } {
  const words = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = words.findIndex((arg) => /^[-(!]/.test(arg));
  const roots = orHere(end < 0 ? words : words.slice(0, end));
  const names = words.filter((_, at) => words[at - 1] === "-name" && !/^(!|-not)$/.test(words[at - 2] ?? ""));
  const isNarrowed = names.length > 0 && !words.includes("-prune");
  const globs = roots.flatMap((root) => (isNarrowed ? names : ["*"]).map((name) => `${root}/**/${name}`));
  return { roots, globs };
}

/** Globs for the files that a command is handed. `earlier` gives the commands before it in its line. */
export function foundFilesOf(command: ShellCommand, earlier: () => ShellCommand[]): string[] {
  const isFromXargs = command.wrappers.some(([name = ""]) => baseName(name) === "xargs");
  if (!isFromXargs && !command.argv.includes("{}")) return [];
  let source = isFromXargs ? command.pipedFrom : earlier().findLast(({ program }) => program === "find");
  while (source?.pipedFrom) source = source.pipedFrom;
  if (source?.program === "find") return parseFind(source.argv.slice(1)).globs;
  const search =
    source && /^([ef]?grep|rg)$/.test(source.program) && parseSearch(source.program, source.argv.slice(1));
  if (!search) return ["**/*"];
  return orHere(search.paths).map((path) => (posix.extname(path) ? path : `${path}/**/*`));
}
