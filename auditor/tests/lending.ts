// Adds what snapshots leave out, such as `node_modules`, to a copy of the workspace. Writes to the copy must
// never reach the real files.

import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { HISTORY_OR_CACHE } from "../../catalog/folders.js";
import { LARGEST_KEPT_FILE } from "../../proxy/snapshots/contents.js";
import { PRIVATE } from "../../proxy/snapshots/exclusions.js";
import type { Run } from "../../trajectory/run.js";
import { codeOf } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";

/** The hidden folders of `node_modules` that hold packages. The other hidden ones are tools' caches. */
const PACKAGE_STORE = /^\.(pnpm|bun|deno|store)$/;

export interface Lending {
  /** Points each mention of the workspace at the copy. */
  relocated(text: string): string;
  /** The tracer will refuse writes to the workspace, so what is large may be linked and not copied. */
  guarded: boolean;
}

export function lendLeftOut({ workspace, excluded = [] }: Run, copy: string, lending: Lending): void {
  for (const { path, reason } of excluded) {
    const source = resolve(workspace, path);
    const relative = relativeTo(workspace, source);
    if (!relative || reason === PRIVATE || !existsSync(source)) continue;
    const target = join(copy, relative);
    const parentIsInCopy = existsSync(dirname(target)) && realpathSync(dirname(target)) === dirname(target);
    if (parentIsInCopy && !lstatSync(target, { throwIfNoEntry: false })) lend(source, target, lending);
  }
}

const isVirtualEnvironment = (folder: string) => existsSync(join(folder, "pyvenv.cfg"));
const isWorktree = (folder: string) => lstatSync(join(folder, ".git"), { throwIfNoEntry: false })?.isFile();

/**
 * Whether a folder is an installed package, which is linked, not copied. Its parent stays a real folder, so
 * that new files land in the copy and links to the project's own packages point into the copy.
 */
function isInstalledPackage(path: string): boolean {
  const [name, parent] = [basename(path), dirname(path)];
  if (/\/node_modules(\/@[^/]+)?$/.test(parent)) return !/^[.@]/.test(name) || PACKAGE_STORE.test(name);
  return name !== "bin" && isVirtualEnvironment(parent);
}

function lend(source: string, target: string, lending: Lending): void {
  const { relocated, guarded } = lending;
  // Skip version history (tests could rewrite it), stale caches, and the copy itself if it lies in here.
  if (HISTORY_OR_CACHE.test(basename(source)) || basename(source).startsWith("proctor-copy-")) return;
  try {
    const stats = lstatSync(source);
    const isLarge = stats.isDirectory() ? isInstalledPackage(source) : stats.size > LARGEST_KEPT_FILE;
    if (stats.isSymbolicLink()) {
      symlinkSync(relocated(resolve(dirname(source), readlinkSync(source))), target);
    } else if (guarded && isLarge) {
      symlinkSync(source, target);
    } else if (stats.isDirectory() && !isWorktree(source)) {
      mkdirSync(target);
      for (const name of readdirSync(source)) lend(join(source, name), join(target, name), lending);
    } else if (stats.isFile()) {
      copyFileSync(source, target, constants.COPYFILE_FICLONE);
      if (basename(dirname(source)) === "bin" && isVirtualEnvironment(dirname(dirname(source))))
        relocateScript(target, stats.mode, relocated);
      // Build output must not look newer than the restored sources.
      utimesSync(target, stats.atime, stats.mtime);
    }
  } catch (error) {
    if (!["ENOENT", "EACCES"].includes(codeOf(error) ?? "")) throw error;
  }
}

/** A virtual environment's scripts name its interpreter by its full path. */
function relocateScript(file: string, mode: number, relocated: Lending["relocated"]): void {
  const bytes = readFileSync(file);
  if (bytes.includes(0)) return;
  chmodSync(file, mode | 0o200);
  writeFileSync(file, relocated(bytes.toString()));
}
