// The files that `find -exec` or `xargs` hands to a program. A log does not name them, so a glob stands for them.
import { posix } from "node:path";
import { baseName } from "../../catalog/programs/unwrap.js";
import { parseArguments } from "../../catalog/shell/arguments.js";
import type { ShellCommand } from "../../catalog/shell/command.js";
import { parseSearch } from "../../catalog/shell/search.js";
import { orHere } from "./invocation.js";

export interface Found {
  globs: string[];
  /** Every file that they cover is meant. Otherwise it may be any few of them. */
  isExact: boolean;
}

/** What may follow the folders of a `find` that goes by one name at most, and then acts once. */
const BY_NAME_ALONE = /^( -type f| -name \S+| -depth| -print0?)*( -delete| -exec (?!.* -(exec|delete)).*)?$/;

/** The folders that `find` searches, and all that it can find there. */
export function parseFind(args: string[]): Found & { roots: string[] } {
  const words = args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = words.findIndex((arg) => /^[-(!]/.test(arg));
  const [given, tests] = end < 0 ? [words, []] : [words.slice(0, end), words.slice(end)];
  const roots = orHere(given);
  const names = tests.filter((_, at) => tests[at - 1] === "-name" && !/^(!|-not)$/.test(tests[at - 2] ?? ""));
  const isNarrowed = names.length > 0 && !tests.includes("-prune");
  const globs = roots.flatMap((root) => (isNarrowed ? names : ["*"]).map((name) => `${root}/**/${name}`));
  return { roots, globs, isExact: names.length < 2 && BY_NAME_ALONE.test(["", ...tests].join(" ")) };
}

/** The files that a command is handed, if any. `earlier` gives the commands before it in its line. */
export function foundFilesOf(command: ShellCommand, earlier: () => ShellCommand[]): Found | undefined {
  const isFromXargs = command.wrappers.some(([name = ""]) => baseName(name) === "xargs");
  if (!isFromXargs && !command.argv.includes("{}")) return undefined;
  const feeder = isFromXargs ? command.pipedFrom : earlier().findLast(({ program }) => program === "find");
  let source = feeder;
  while (source?.pipedFrom) source = source.pipedFrom;
  const [program = "", args] = [source?.program, source?.argv.slice(1) ?? []];
  if (program === "find") {
    const { globs, isExact } = parseFind(args);
    return { globs, isExact: isExact && source === feeder && !!source?.certain };
  }
  const isSearch = /^([ef]?grep|rg)$/.test(program);
  const listed = program === "ls" ? parseArguments(args).operands : [];
  const paths = orHere(isSearch ? parseSearch(program, args).paths : listed);
  return { globs: paths.map((path) => (posix.extname(path) ? path : `${path}/**/*`)), isExact: false };
}
