import { posix } from "node:path";
import { parseArguments } from "../../catalog/shell/arguments.js";
import { parseSearch } from "../../catalog/shell/search.js";
import { type Effect, onPaths, type Place } from "./effect.js";
import { parseFind } from "./found-files.js";
import { type Invocation, orHere, type Programs } from "./invocation.js";

const MAX_MATCHED_FILES = 100;
/** A line of a search's output that starts with a file's name. */
const MATCHED_FILE = /^(?:File: )?([\w./@+-]{0,300}\.[A-Za-z]\w*)(?::|$)/gm;

const lists = (valued: string) => (call: Invocation) =>
  onPaths("list", orHere(parseArguments(call.args, valued).operands), call);

export const SEARCH_PROGRAMS: Programs = {
  ls: lists("-I"),
  du: lists("-d"),
  tree: lists("-L -I -P"),
  "grep egrep fgrep rg ag ack": grep,
  find,
};

function grep(call: Invocation): Effect[] {
  const { paths, recursive, namesOnly } = parseSearch(call.program, call.args);
  if (!recursive) return onPaths("read", paths, call);
  if (namesOnly) return onPaths("list", orHere(paths), call);
  return orHere(paths).flatMap((path) => searchEffects(path, call.output, call));
}

/** A search lists a folder, and has read at least the files that its output names. */
export function searchEffects(word: string, output: string, place: Place): Effect[] {
  const root = place.resolve(word);
  if (!root) return [];
  const named = output.matchAll(MATCHED_FILE);
  const files = [...new Set([...named].map(([, name = ""]) => place.resolve(name) ?? ""))]
    .filter((path) => path.startsWith(posix.join(root, "/")))
    .slice(0, MAX_MATCHED_FILES);
  const isFile = files.length === 0 && posix.extname(root) !== "";
  return [{ kind: isFile ? "read" : "list", path: root }, ...onPaths("read", files, place)];
}

function find(call: Invocation): Effect[] {
  const { roots, globs, isExact } = parseFind(call.args);
  const deleted = call.args.includes("-delete") ? globs : [];
  return [
    ...onPaths("list", roots, call),
    ...onPaths("delete", deleted, call, isExact ? {} : { outcome: "unknown" }),
  ];
}
