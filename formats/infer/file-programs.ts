import { posix } from "node:path";
import { parsePatch } from "../../trajectory/patch.js";
import { parseArguments } from "../../trajectory/shell/arguments.js";
import { patchEffects } from "./edits.js";
import { appended, EDITED, type Effect, onPaths, type Place, textContents } from "./effect.js";
import { applySed } from "./sed.js";

export interface Invocation extends Place {
  program: string;
  args: string[];
  /** Its standard input, where that is known. */
  input?: string;
  /** What the whole line printed. */
  output: string;
  contentsOf(word: string): string | undefined;
  isFolder(word: string): boolean;
}

/** Program names, separated by spaces, and what each does with its arguments. */
export type Programs = Record<string, (invocation: Invocation) => Effect[]>;

const MAX_MATCHED_FILES = 100;

const reads = (valued?: string) => (call: Invocation) =>
  onPaths("read", parseArguments(call.args, valued).operands, call);
const lists = (valued?: string) => (call: Invocation) =>
  onPaths("list", orHere(parseArguments(call.args, valued).operands), call);
const orHere = (words: string[]) => (words.length > 0 ? words : ["."]);

export const FILE_PROGRAMS: Programs = {
  "cat tac less more bat wc strings base64 file md5sum sha1sum sha256sum cmp comm rev zcat": reads("-w"),
  "head tail hexdump": reads("-n -c -s"),
  "nl od xxd": reads("-b -w -s -v -t -A -l -N"),
  "sort uniq cut paste column": reads("-k -t -d -f -c -o -s"),
  diff: reads("-U -C -x -I"),
  "ls du": lists("-I -d"),
  tree: lists("-L -I -P"),
  "grep egrep fgrep rg ag ack": grep,
  "awk gawk mawk jq yq": filter,
  sed,
  perl,
  find,
  "rm unlink shred": (call) => onPaths("delete", parseArguments(call.args).operands, call),
  rmdir: (call) => onPaths("delete", parseArguments(call.args).operands, call, { directory: true }),
  mkdir: (call) => onPaths("write", parseArguments(call.args, "-m").operands, call, { directory: true }),
  touch: (call) =>
    onPaths("write", parseArguments(call.args, "-d -t -r").operands, call, { contents: appended("") }),
  truncate(call) {
    const args = parseArguments(call.args, "-s");
    return onPaths("write", args.operands, call, {
      contents: args.values("-s")[0] === "0" ? textContents("") : EDITED,
    });
  },
  tee(call) {
    const args = parseArguments(call.args);
    const contents = args.has("-a", "--append") ? appended(call.input) : textContents(call.input);
    return onPaths("write", args.operands, call, { contents });
  },
  chmod(call) {
    const [mode = "", ...paths] = call.args.filter((arg) => !/^-[Rvfc-]/.test(arg));
    return onPaths("chmod", paths, call, /^[0-7]+$/.test(mode) ? { mode: Number.parseInt(mode, 8) } : {});
  },
  dd(call) {
    const value = (key: string) => call.args.filter((arg) => arg.startsWith(key)).map((arg) => arg.slice(3));
    return [...onPaths("read", value("if="), call), ...onPaths("write", value("of="), call)];
  },
  "cp install rsync": (call) =>
    transfers(call).flatMap(([path, to]): Effect[] => [
      { kind: "read", path },
      { kind: "write", path: to, contents: { is: "copy", of: path } },
    ]),
  mv: moves,
  ln(call) {
    const symbolic = parseArguments(call.args).has("-s", "--symbolic") || undefined;
    return transfers(call).map(([path, to]) => ({ kind: "link", path, to, symbolic }));
  },
  tar(call) {
    const [first = "", ...rest] = call.args;
    const args = parseArguments([first.replace(/^(?!-)/, "-"), ...rest], "-f -C --file --exclude");
    const archive = args.values("-f", "--file");
    if (!args.has("-c", "--create")) return onPaths("read", archive, call);
    return [...onPaths("read", args.operands, call), ...onPaths("write", archive, call)];
  },
  unzip: (call) => onPaths("read", parseArguments(call.args, "-d").operands.slice(0, 1), call),
  "apply_patch applypatch": (call) => patchEffects(parsePatch(call.args[0] ?? call.input ?? ""), call),
  patch(call) {
    const args = parseArguments(call.args, "-p -i -d -F");
    if (args.has("--dry-run")) return [];
    const [target, file = args.values("-i")[0]] = args.operands;
    const files = parsePatch((file ? call.contentsOf(file) : call.input) ?? "");
    if (target && files.length !== 1) return onPaths("write", [target], call, { contents: EDITED });
    const changes = files.map((one) => ({
      ...one,
      path: target ?? one.path,
      hunks: args.has("-R") ? [] : one.hunks,
    }));
    return patchEffects(changes, call);
  },
};

export function moves(call: Invocation): Effect[] {
  return transfers(call).map(([path, to]) => ({ kind: "rename", path, to }));
}

/** Each source of `cp`, `mv` or `ln`, with the path that it gets. */
function transfers(call: Invocation): [from: string, to: string][] {
  const args = parseArguments(call.args, "-t -m -o -g --target-directory --exclude");
  const [folder] = args.values("-t", "--target-directory");
  const sources = folder ? args.operands : args.operands.slice(0, -1);
  const target = folder ?? args.operands.at(-1) ?? "";
  const intoFolder = folder || sources.length > 1 || /(^|\/)\.{0,2}$/.test(target) || call.isFolder(target);
  return sources.flatMap((source) => {
    const [from, to] = [call.resolve(source), call.resolve(target)];
    if (!from || !to) return [];
    const inside =
      intoFolder || /[*?]/.test(source) || (hasExtension(from) && !posix.basename(to).includes("."));
    return [[from, inside ? posix.join(to, posix.basename(source)) : to]];
  });
}

function hasExtension(path: string): boolean {
  return posix.extname(path) !== "";
}

function grep(call: Invocation): Effect[] {
  const valued = "-e -f -A -B -C -m -g -t --include --exclude --exclude-dir --glob --type --max-count";
  const args = parseArguments(call.args, valued);
  const paths = args.has("-e", "-f", "--regexp", "--files") ? args.operands : args.operands.slice(1);
  const recursive = args.has("-r", "-R", "--recursive") || !call.program.endsWith("grep");
  if (!recursive) return onPaths("read", paths, call);
  return orHere(paths).flatMap((path) =>
    args.has("--files") ? onPaths("list", [path], call) : searchEffects(path, call.output, call),
  );
}

/** A search lists a folder, and has read at least the files that its output names. */
export function searchEffects(word: string, output: string, place: Place): Effect[] {
  const root = place.resolve(word);
  if (!root) return [];
  const named = output.matchAll(/^(?:File: )?([\w./@+-]{1,300}\.[A-Za-z]\w*)(?::|$)/gm);
  const files = [...new Set([...named].map(([, name = ""]) => place.resolve(name) ?? ""))]
    .filter((path) => path.startsWith(posix.join(root, "/")))
    .slice(0, MAX_MATCHED_FILES);
  const isFile = files.length === 0 && hasExtension(root);
  return [{ kind: isFile ? "read" : "list", path: root }, ...onPaths("read", files, place)];
}

function filter(call: Invocation): Effect[] {
  const args = parseArguments(call.args, "-F -v -f --indent");
  const variables = call.args.filter((arg) => /^--arg(json)?$/.test(arg)).length;
  const files = args.operands.slice(args.has("-f") ? 0 : 1 + 2 * variables);
  if (!args.has("-i")) return onPaths("read", files, call);
  return onPaths("write", files.slice(call.args.includes("inplace") ? 1 : 0), call, { contents: EDITED });
}

function sed(call: Invocation): Effect[] {
  // The suffix of `-i.bak`, and the empty one that BSD sed needs, would be taken for options or a script.
  const words = call.args.filter((arg) => arg !== "").map((arg) => arg.replace(/^(-[Ern]*i)[.~_].*/, "$1"));
  const args = parseArguments(words, "-e -f --expression --file");
  const scripts = args.values("-e", "--expression");
  const files = scripts.length > 0 || args.has("-f") ? args.operands : args.operands.slice(1);
  const effects = onPaths("read", files, call);
  if (!args.has("-i", "--in-place")) return effects;
  const script = scripts.join("\n") || (args.operands[0] ?? "");
  const simple = !args.has("-n", "-z", "-f") && call.resolve(script) !== undefined;
  const apply = (text: string) => (simple ? applySed(script, args.has("-E", "-r"), text) : undefined);
  return [...effects, ...onPaths("write", files, call, { contents: { is: "edited", apply } })];
}

function perl(call: Invocation): Effect[] {
  const args = parseArguments(
    call.args.map((arg) => arg.replace(/^(-\w*i)\..*/, "$1")),
    "-e -E -M",
  );
  if (!args.has("-i")) return onPaths("read", args.operands, call);
  return onPaths("write", args.operands, call, { contents: EDITED });
}

function find(call: Invocation): Effect[] {
  const words = call.args.filter((arg) => !/^-[HLP]$/.test(arg));
  const end = words.findIndex((arg) => /^[-(!]/.test(arg));
  const roots = orHere(end < 0 ? words : words.slice(0, end));
  const deletes = /(^| )-(delete|exec rm)( |$)/.test(words.join(" "));
  const name = words.includes("-name") ? words[words.indexOf("-name") + 1] : "*";
  const deleted = deletes ? roots.map((root) => `${root}/**/${name}`) : [];
  return [...onPaths("list", roots, call), ...onPaths("delete", deleted, call, { outcome: "unknown" })];
}
