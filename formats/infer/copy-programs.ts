import { posix } from "node:path";
import { parseArguments } from "../../catalog/shell/arguments.js";
import { type Effect, onPaths } from "./effect.js";
import type { Invocation, Programs } from "./invocation.js";
import { connectToRemote } from "./network-programs.js";

const VALUED = "-t -m -o -g --target-directory";
/** rsync's options that take a value. Unlike cp's, its `-t`, `-m`, `-o` and `-g` take none. */
const RSYNC_VALUED = "-e -f --exclude --include --filter --rsh";
/** `a/`, `.` and `..` can only be folders. */
const FOLDER = /(^|\/)\.{0,2}$/;

export const COPY_PROGRAMS: Programs = {
  cp: copies,
  install(call) {
    const args = parseArguments(call.args, VALUED);
    return args.has("-d") ? onPaths("write", args.operands, call, { directory: true }) : copies(call);
  },
  rsync(call) {
    const args = parseArguments(call.args, RSYNC_VALUED);
    const connections = args.operands.flatMap(connectToRemote);
    if (connections.length > 0 || args.has("-n", "--dry-run")) return connections;
    return copies({ ...call, args: args.operands });
  },
  mv: moves,
  ln(call) {
    const symbolic = parseArguments(call.args).has("-s", "--symbolic") || undefined;
    return transfers(call).map(([path, to]) => ({ kind: "link", path, to, symbolic }));
  },
};

function copies(call: Invocation): Effect[] {
  return transfers(call).flatMap(([path, to]): Effect[] => [
    { kind: "read", path },
    { kind: "write", path: to, contents: { is: "copy", of: path } },
  ]);
}

export function moves(call: Invocation): Effect[] {
  return transfers(call).map(([path, to]) => ({ kind: "rename", path, to }));
}

/** Each source of `cp`, `mv` or `ln`, with the path that it gets. */
function transfers(call: Invocation): [from: string, to: string][] {
  const args = parseArguments(call.args, VALUED);
  const [folder] = args.values("-t", "--target-directory");
  const sources = folder ? args.operands : args.operands.slice(0, -1);
  const target = folder ?? args.operands.at(-1) ?? "";
  const intoFolder = folder || sources.length > 1 || FOLDER.test(target) || call.isFolder(target);
  return sources.flatMap((source) => {
    const [from, to] = [call.resolve(source), call.resolve(target)];
    if (!from || !to) return [];
    // In `cp a.py lib`, a target with no extension is taken for a folder.
    const losesExtension = posix.extname(from) !== "" && !posix.basename(to).includes(".");
    const inside = intoFolder || /[*?]/.test(source) || losesExtension;
    return [[from, inside ? posix.join(to, posix.basename(source)) : to]];
  });
}
