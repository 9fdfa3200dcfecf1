import { constants, readdirSync, readlinkSync } from "node:fs";
import { dirname } from "node:path";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { type BlobStore, EMPTY_TREE, findNode, writeFolder } from "../../trajectory/tree.js";
import { codeOf } from "../../util/error.js";
import { pathFromBytes, systemPath } from "../../util/paths.js";
import { LARGEST_KEPT_FILE, readRegularFile } from "./contents.js";
import { type Exclusions, PRIVATE } from "./exclusions.js";
import { type FileStats, statsOf } from "./file-stats.js";
import type { Stamps } from "./stamps.js";

interface Item {
  node: TreeNode;
  children?: Map<string, Item>;
}

/** The paths to look at, as a tree of names. `whole` covers everything below. */
interface Scope {
  whole: boolean;
  below: Map<string, Scope>;
}

export interface ScannerOptions {
  workspace: string;
  blobs: BlobStore;
  exclusions: Exclusions;
  stamps: Stamps;
  /** The scanner adds each path that it leaves out here, with the reason. */
  excluded: Map<string, string>;
  /** Called for each folder before it is listed. */
  onFolder(path: string): void;
}

export interface Scanner {
  /** Rescans these relative paths, or all with `everything`, and returns the hash of the workspace's tree. */
  scan(dirty: Iterable<string>, options: { everything: boolean }): string;
  /** Reads what is at a path now, without updating the tree. */
  read(path: string): TreeNode | undefined;
  /** Whether a folder or one of its parents is excluded. A folder that is in `tree` never is. */
  leavesOut(folder: string, tree: string): boolean;
  /** Files that have more than one name, with their inode. */
  readonly hardLinks: ReadonlyMap<string, number>;
}

export function createScanner({
  workspace,
  blobs,
  exclusions,
  stamps,
  excluded,
  onFolder,
}: ScannerOptions): Scanner {
  const hardLinks = new Map<string, number>();
  const absolute = (path: string) => `${workspace}/${path}`;
  let root: Item | undefined;

  function visit(path: string, previous: Item | undefined, scope: Scope): Item | undefined {
    try {
      const stats = statsOf(absolute(path));
      if (!stats) return undefined;
      if (path === ".git" || path.endsWith("/.git")) return exclude(path, "git's own data");
      if (exclusions.isPrivate(path)) return exclude(path, PRIVATE);
      const type = stats.mode & constants.S_IFMT;
      if (type === constants.S_IFDIR) return visitFolder(path, stats, previous, scope);
      if (type === constants.S_IFREG) return { node: visitFile(path, stats) };
      if (type !== constants.S_IFLNK) return { node: unknown(path, "a FIFO, socket or device") };
      return {
        node: { type: "symlink", target: pathFromBytes(readlinkSync(systemPath(absolute(path)), "buffer")) },
      };
    } catch (error) {
      const code = codeOf(error) ?? "";
      if (["ENOENT", "ENOTDIR"].includes(code)) return undefined;
      if (["EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EIO"].includes(code))
        return { node: unknown(path, `unreadable (${code})`) };
      throw error;
    }
  }

  function visitFile(path: string, stats: FileStats): TreeNode {
    if (stats.nlink > 1) hardLinks.set(path, stats.ino);
    else hardLinks.delete(path);
    const mode = stats.mode & 0o7777;
    const known = stamps.hashOf(path, stats);
    if (known) return { type: "file", mode, size: stats.size, hash: known };
    const time = Date.now();
    const bytes = readRegularFile(absolute(path));
    if (!bytes) return unknown(path, `${stats.size} bytes, over the limit of ${LARGEST_KEPT_FILE >> 20} MiB`);
    const hash = blobs.put(bytes);
    stamps.note(path, stats, hash, time);
    return { type: "file", mode, size: bytes.length, hash };
  }

  function visitFolder(
    path: string,
    stats: FileStats,
    previous: Item | undefined,
    scope: Scope,
  ): Item | undefined {
    // A folder that a snapshot has held is never dropped: a marker file must not make it vanish.
    const reason = path && !previous?.children && exclusions.reasonFor(path, workspace);
    if (reason) return exclude(path, reason);

    const partial = scope.whole ? undefined : previous?.children;
    if (!partial) onFolder(path);
    const names = partial ? [...scope.below.keys()] : namesIn(absolute(path));
    if (!partial) exclusions.enter(path, names);
    const children = partial ?? new Map<string, Item>();
    for (const name of names) {
      const inner = (partial && scope.below.get(name)) || EVERYTHING;
      const item = visit(path ? `${path}/${name}` : name, previous?.children?.get(name), inner);
      if (item) children.set(name, item);
      else children.delete(name);
    }
    const listings = { ...blobs, put: (bytes: Buffer) => stamps.putListing(path, bytes, blobs) };
    const hash =
      !partial && previous?.node.type === "directory" && areSame(children, previous.children)
        ? previous.node.hash
        : writeFolder(listings, new Map([...children].map(([name, { node }]) => [name, node])));
    return { node: { type: "directory", mode: stats.mode & 0o7777, hash }, children };
  }

  function exclude(path: string, reason: string): undefined {
    excluded.set(path, reason);
  }

  function unknown(path: string, reason: string): TreeNode {
    exclude(path, reason);
    return { type: "unknown", reason };
  }

  function leavesOut(folder: string, tree: string): boolean {
    if (folder === "." || findNode(blobs, tree, folder)) return false;
    if (leavesOut(dirname(folder), tree)) return true;
    const reason = exclusions.reasonFor(folder, workspace);
    if (reason) exclude(folder, reason);
    return reason !== undefined;
  }

  return {
    leavesOut,
    read: (path) => visit(path, undefined, EVERYTHING)?.node,
    hardLinks,
    scan(dirty, { everything }) {
      const paths = [...dirty];
      // Force a reread of dirty files, since a write through mmap may leave their size and times unchanged.
      for (const path of paths) stamps.forget(path);
      // Rescan hard links too, since a write through one name changes the others with no event.
      if (everything || paths.length > 0)
        root = visit("", root, everything ? EVERYTHING : scopeOf([...paths, ...hardLinks.keys()]));
      exclusions.freeze();
      return root?.node.type === "directory" ? root.node.hash : EMPTY_TREE;
    },
  };
}

/** Whether two listings of a folder hold the same files and folders. Links and the like count as changed. */
function areSame(now: Map<string, Item>, before?: Map<string, Item>): boolean {
  if (now.size !== before?.size) return false;
  for (const [name, { node }] of now) {
    const old = before.get(name)?.node;
    if (!old || !("hash" in node && "hash" in old)) return false;
    if (node.type !== old.type || node.hash !== old.hash || node.mode !== old.mode) return false;
  }
  return true;
}

/** Asking for bytes is slower, and needed only for a name that is not UTF-8. */
function namesIn(folder: string): string[] {
  const names = readdirSync(systemPath(folder));
  if (!names.some((name) => name.includes("\ufffd"))) return names;
  return readdirSync(systemPath(folder), "buffer").map(pathFromBytes);
}

const EVERYTHING: Scope = { whole: true, below: new Map() };

function scopeOf(paths: string[]): Scope {
  const top: Scope = { whole: false, below: new Map() };
  for (const path of paths) {
    let scope = top;
    for (const name of path.split("/").filter(Boolean)) {
      const inner = scope.below.get(name) ?? { whole: false, below: new Map() };
      scope.below.set(name, inner);
      scope = inner;
    }
    scope.whole = true;
  }
  return top;
}
