import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, join } from "node:path";
import { NEVER_THE_SAME } from "../../catalog/folders.js";
import { sha256 } from "../../trajectory/ids.js";
import { ProctorError } from "../../util/error.js";
import { filesUnder, overlay } from "../files.js";
import { toName } from "./fields.js";

/** A folder beside a suite's scenarios, with one copy of each folder that several of them link to. */
const SHARED = ".shared";

/** A link at the top of a scenario that leads into its suite's `.shared` folder. It counts as that folder. */
export interface SharedLink {
  name: string;
  /** The link's text, unresolved. */
  link: string;
  target: string;
}

export function sharedLinksOf(folder: string): SharedLink[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const link = entry.isSymbolicLink() ? readlinkSync(path) : "";
    if (!link.startsWith(`../${SHARED}/`)) return [];
    if (!existsSync(path))
      throw new ProctorError(`${path} leads nowhere: move a scenario together with its suite's ${SHARED}`);
    return { name: entry.name, link, target: realpathSync(path) };
  });
}

/** Each file's path and hash, in the order of the paths. */
export function hashesUnder(folder: string): [string, string][] {
  const contentOf = (path: string) => (lstatSync(path).isFile() ? readFileSync(path) : readlinkSync(path));
  return filesUnder(folder).map((path) => [path, sha256(contentOf(join(folder, path)))]);
}

/** Copies a folder into a suite, without its history, unless an equal one is there. Returns the link to it. */
export function shareFolder(suite: string, source: string): string {
  mkdirSync(join(suite, SHARED), { recursive: true });
  const shared = realpathSync(join(suite, SHARED));
  const staging = mkdtempSync(join(shared, ".draft-"));
  const ownFolders = [realpathSync(suite), shared];
  const skip = (path: string) => NEVER_THE_SAME.includes(basename(path)) || ownFolders.includes(path);
  try {
    overlay(realpathSync(source), staging, "copy", skip);
    const copy = join(staging, "copy");
    const name = `${toName(basename(source))}-${sha256(JSON.stringify(hashesUnder(copy))).slice(0, 12)}`;
    if (!existsSync(join(shared, name))) renameSync(copy, join(shared, name));
    return `../${SHARED}/${name}`;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** A hash of every file in a scenario's folder. `known` saves reading a shared folder again. */
export function digestOf(folder: string, known = new Map<string, [string, string][]>()): string {
  const hashes = new Map(hashesUnder(folder));
  for (const { name, target } of sharedLinksOf(folder)) {
    const shared = known.get(target) ?? hashesUnder(target);
    known.set(target, shared);
    hashes.delete(name);
    for (const [path, hash] of shared) hashes.set(`${name}/${path}`, hash);
  }
  return sha256(JSON.stringify([...hashes].sort(([a], [b]) => (a < b ? -1 : 1))));
}
