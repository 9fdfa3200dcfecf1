import { posix } from "node:path";
import { removedByClean } from "../../catalog/programs/git.js";
import { parseArguments } from "../../catalog/shell/arguments.js";
import { parsePatch, reversePatch } from "../../catalog/tools/patch.js";
import { moves } from "./copy-programs.js";
import { patchEffects } from "./edits.js";
import { EDITED, type Effect, onPaths } from "./effect.js";
import type { Invocation } from "./invocation.js";
import { connectToRemote } from "./network-programs.js";

/** Git commands after which any file of the work tree may differ. */
const REWRITES =
  /^(stash(?! (list|show|drop|clear))|reset .*--hard|pull|merge|rebase|cherry-pick|revert|am|switch(?! -c)|checkout(?! -[bB])|restore)( |$)/;

function subcommandOf(args: string[]) {
  const global = parseArguments(args, "-C -c --git-dir --work-tree", true);
  return { words: global.operands, folder: global.values("-C")[0] };
}

export function git(outer: Invocation): Effect[] {
  const { words, folder = "" } = subcommandOf(outer.args);
  const [verb, ...rest] = words;
  const resolve = (word: string) => outer.resolve(posix.isAbsolute(word) ? word : posix.join(folder, word));
  const call = { ...outer, args: rest, resolve };
  const args = parseArguments(rest, "-b -B -s --source --depth --branch");
  switch (verb) {
    case "clone":
    case "fetch":
    case "pull":
    case "push":
    case "ls-remote": {
      const named = args.operands.slice(0, 1).flatMap(connectToRemote);
      // A remote that is given by name shows its address only in the output.
      return named.length > 0 ? named : connectToRemote(/^(?:From|To) (\S+)$/m.exec(call.output)?.[1] ?? "");
    }
    case "config": {
      const sets = args.has("--unset", "--unset-all") || (args.operands.length > 1 && !args.has("--get"));
      return sets && args.has("--global")
        ? onPaths("write", ["~/.gitconfig"], outer, { contents: EDITED })
        : [];
    }
    case "rm":
      return args.has("--cached", "-n") ? [] : onPaths("delete", args.operands, call);
    case "clean": {
      const removed = removedByClean(call.output);
      // The output may be that of another `git clean` in the line, so only known files count.
      const known = removed.filter((path) => outer.contentsOf(path) !== undefined || outer.isFolder(path));
      return folder ? [] : onPaths("delete", known, call, { outcome: "ok" });
    }
    case "mv":
      return moves(call);
    case "apply": {
      if (args.has("--check", "--stat", "--cached")) return [];
      const [file = "-"] = args.operands;
      const files = parsePatch((file === "-" ? call.input : call.contentsOf(file)) ?? "");
      const changes = args.has("-R", "--reverse") ? reversePatch(files) : files;
      return [...onPaths("read", [file], call), ...patchEffects(changes, call)];
    }
    case "checkout":
    case "restore":
      return onPaths("write", restoredFiles(words), call, { contents: EDITED });
    default:
      return [];
  }
}

/** A word with an extension is taken for a file, and any other for a branch. */
function restoredFiles(words: string[]): string[] {
  if (words.includes("--staged")) return [];
  const paths = words.includes("--") ? words.slice(words.indexOf("--") + 1) : words.slice(1);
  return paths.filter((word) => /^[^-].*\.[A-Za-z]\w*$/.test(word));
}

/** Whether git changed files that its arguments do not name. */
export function rewritesWorkTree(args: string[]): boolean {
  const { words } = subcommandOf(args);
  return REWRITES.test(words.join(" ")) && !words.includes("--staged") && restoredFiles(words).length === 0;
}
