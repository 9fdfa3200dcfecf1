import {
  accessSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, normalize } from "node:path";
import { attempt } from "../util/attempt.js";
import { ProctorError } from "../util/error.js";

type Skip = (source: string) => boolean;

const lookAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

function makeRealFolder(path: string): void {
  if (lookAt(path)?.isDirectory()) return;
  rmSync(path, { force: true });
  mkdirSync(path);
}

/** `root/path`, with real folders above it: an agent may have left a link there that leads elsewhere. */
export function placeFor(root: string, path: string): string {
  const segments = normalize(path).split("/");
  if (segments[0] === "" || segments[0] === "..") throw new ProctorError(`${path} is outside its folder`);
  mkdirSync(root, { recursive: true });
  for (let depth = 1; depth < segments.length; depth++)
    makeRealFolder(join(root, ...segments.slice(0, depth)));
  return join(root, path);
}

/** Writes a file under `root`, replacing what is in the way and following no link. */
export function writeInside(root: string, path: string, content: string | Buffer, mode?: number): void {
  const target = placeFor(root, path);
  rmSync(target, { recursive: true, force: true });
  writeFileSync(target, content, { mode });
}

/** Copies a file or folder to `root/path` in the same way. Folders merge, and a missing source is nothing. */
export function overlay(source: string, root: string, path = ".", skip?: Skip): void {
  const stats = statSync(source, { throwIfNoEntry: false });
  if (stats) copyEntry(source, placeFor(root, path), skip, stats);
}

function copyEntry(source: string, target: string, skip?: Skip, stats = lstatSync(source)): void {
  if (stats.isDirectory()) {
    makeRealFolder(target);
    for (const name of readdirSync(source))
      if (!skip?.(join(source, name))) copyEntry(join(source, name), join(target, name), skip);
    return;
  }
  rmSync(target, { recursive: true, force: true });
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
  else if (stats.isFile()) copyFileSync(source, target, constants.COPYFILE_FICLONE);
}

/** The files and links under a folder, relative to it and sorted. None if it is missing. */
export function filesUnder(folder: string, prefix = ""): string[] {
  if (!lookAt(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) =>
      entry.isDirectory()
        ? filesUnder(join(folder, entry.name), `${prefix}${entry.name}/`)
        : prefix + entry.name,
    )
    .sort();
}

/** The bytes of a regular file, not a link, of at most `limit` bytes. Undefined for whatever else was left there. */
export function plainFileAt(path: string, limit: number): Buffer | undefined {
  return attempt(() => {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= limit ? readFileSync(path) : undefined;
  });
}

export const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** The longest path that is copied: half of Linux's limit, since graders move files to longer paths. */
const LONGEST_PATH_BYTES = 2048;
/** The most bytes of holes in a sparse file that is copied. A copy fills them in, and could fill the disk. */
const LARGEST_HOLES_BYTES = 2 ** 30;
const BLOCK_BYTES = 512;

/** Whether a file can be copied safely. One whose name is not UTF-8 cannot: its decoded name is not found. */
export function isCopyable(path: string): boolean {
  const fits = (text: string) => Buffer.byteLength(text) <= LONGEST_PATH_BYTES;
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return fits(path) && fits(readlinkSync(path));
    accessSync(path, stats.isDirectory() ? constants.R_OK | constants.X_OK : constants.R_OK);
    return fits(path) && stats.size - stats.blocks * BLOCK_BYTES <= LARGEST_HOLES_BYTES;
  } catch {
    return false;
  }
}

/**
 * Whether this is a real folder with no link in its path. An agent's link could lead us to the reference
 * solution.
 */
export function isOwnFolder(path: string): boolean {
  return attempt(() => realpathSync(path)) === path && isCopyable(path) && lstatSync(path).isDirectory();
}
