import { constants, readdirSync, readlinkSync } from "node:fs";
import { dirname } from "node:path";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { type BlobStore, EMPTY_TREE, findNode, sameNode, writeFolder } from "../../trajectory/tree.js";
import { codeOf } from "../../util/error.js";
import { pathFromBytes, systemPath } from "../../util/paths.js";
import { LARGEST_KEPT_FILE, readRegularFile } from "./contents.js";
import { type Exclusions, PRIVATE } from "./exclusions.js";
import { type FileStats, statsOf } from "./file-stats.js";
import { type Folder, type Item, nodeOf } from "./items.js";

/** The paths to look at, as a tree of names. `whole` covers everything below. */
interface Scope {
  whole: boolean;
  below: Map<string, Scope>;
}

export interface ScannerOptions {
  workspace: string;
  blobs: BlobStore;
  exclusions: Exclusions;
  /** The scanner adds each path that it leaves out here, with the reason. */
  excluded: Map<string, string>;
  /** Called for each folder before it is listed. */
  onFolder(path: string): void;
}

export interface Scanner {
  /**
   * Rescans these relative paths, or all with `everything`, and returns the hash of the workspace's tree. The first
   * scan may start from what an `earlier` run found.
   */
  scan(dirty: string[], options: { everything: boolean; earlier?: Item }): string;
  latest(): Item | undefined;
  /** Reads what is at a path now, without updating the tree. */
  read(path: string): TreeNode | undefined;
  /** Whether a folder or one of its parents is excluded. A folder that is in `tree` never is. */
  leavesOut(folder: string, tree: string): boolean;
  /** Files that have more than one name, with their inode. */
  readonly hardLinks: ReadonlyMap<string, number>;
}

export function createScanner({ workspace, blobs, exclusions, excluded, onFolder }: ScannerOptions): Scanner {
  const hardLinks = new Map<string, number>();
  const absolute = (path: string) => `${workspace}/${path}`;
  /** Each folder as it was last seen, for one that is moved away and back. */
  const lastSeen = new Map<string, Folder>();
  let root: Item | undefined;
  /** Files to read again even if they look the same, since a write through mmap may change no size or time. */
  const dirty = new Set<string>();

  function visit(path: string, previous: Item | undefined, scope: Scope): Item | undefined {
    try {
      const stats = statsOf(absolute(path));
      if (!stats) return undefined;
      if (path === ".git" || path.endsWith("/.git")) return exclude(path, "git's own data");
      if (exclusions.isPrivate(path)) return exclude(path, PRIVATE);
      const type = stats.mode & constants.S_IFMT;
      if (type === constants.S_IFREG) return visitFile(path, stats, previous);
      if (type === constants.S_IFDIR)
        return visitFolder(path, stats, previous && "children" in previous ? previous : undefined, scope);
      if (type !== constants.S_IFLNK) return itemOf(unknown(path, "a FIFO, socket or device"), previous);
      const target = pathFromBytes(readlinkSync(systemPath(absolute(path)), "buffer"));
      return itemOf({ type: "symlink", target }, previous);
    } catch (error) {
      const code = codeOf(error) ?? "";
      if (["ENOENT", "ENOTDIR"].includes(code)) return undefined;
      if (["EACCES", "EPERM", "ELOOP", "ENAMETOOLONG", "EIO"].includes(code))
        return itemOf(unknown(path, `unreadable (${code})`), previous);
      throw error;
    }
  }

  function visitFile(path: string, stats: FileStats, previous: Item | undefined): Item {
    const { size, ino, mtimeMs, ctimeMs } = stats;
    if (stats.nlink > 1) hardLinks.set(path, ino);
    else if (hardLinks.size > 0) hardLinks.delete(path);
    const mode = stats.mode & 0o7777;
    const isDirty = dirty.size > 0 && dirty.delete(path);
    if (Array.isArray(previous) && !isDirty) {
      const isSameFile = previous[1] === mode && previous[2] === size && previous[3] === ino;
      if (isSameFile && previous[4] === mtimeMs && previous[5] === ctimeMs) return previous;
    }
    const time = Date.now();
    const bytes = readRegularFile(absolute(path));
    if (!bytes)
      return itemOf(
        unknown(path, `${size} bytes, over the limit of ${LARGEST_KEPT_FILE >> 20} MiB`),
        previous,
      );
    const hash = blobs.put(bytes);
    // A file that changed within a clock tick gets no stamp, since it could change again and keep the same times.
    const clockTick = ctimeMs % 1000 === 0 ? 2000 : 20;
    if (time - ctimeMs < clockTick) return { node: { type: "file", mode, size: bytes.length, hash } };
    return [hash, mode, bytes.length, ino, mtimeMs, ctimeMs];
  }

  function visitFolder(
    path: string,
    stats: FileStats,
    previous: Folder | undefined,
    scope: Scope,
  ): Item | undefined {
    // A folder that a snapshot of this run has held is never dropped: a marker file must not make it vanish.
    const reason = path && !(root && previous) && exclusions.reasonFor(path, workspace);
    if (reason) return exclude(path, reason);

    const isPartial = !scope.whole && previous !== undefined;
    if (!isPartial) onFolder(path);
    const names = isPartial ? [...scope.below.keys()] : namesIn(absolute(path));
    if (!isPartial) exclusions.enter(path, names);
    const known = previous ?? lastSeen.get(path);
    const before = new Map(known?.children);
    const children = isPartial ? before : new Map<string, Item>();
    const [prefix, mode] = [path && `${path}/`, stats.mode & 0o7777];
    let isSame = known?.node.mode === mode && !known.isDamaged;
    for (const name of names) {
      const old = before.get(name);
      // Below a folder that has come back, only the stamps carry over: its folders may be left out again.
      const held = previous || Array.isArray(old) ? old : undefined;
      const item = visit(prefix + name, held, (isPartial && scope.below.get(name)) || EVERYTHING);
      if (item) children.set(name, item);
      else children.delete(name);
      isSame &&= item === old;
    }
    const folder = isSame && children.size === known?.children.length ? known : stored(mode, [...children]);
    lastSeen.set(path, folder);
    return folder;
  }

  function stored(mode: number, children: Folder["children"]): Folder {
    const hash = writeFolder(blobs, new Map(children.map(([name, item]) => [name, nodeOf(item)])));
    return { node: { type: "directory", mode, hash }, children };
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
    read(path) {
      const item = visit(path, undefined, EVERYTHING);
      return item && nodeOf(item);
    },
    hardLinks,
    latest: () => root,
    scan(paths, { everything, earlier }) {
      for (const path of paths) dirty.add(path);
      // Rescan hard links too, since a write through one name changes the others with no event.
      if (everything || paths.length > 0)
        root = visit("", root ?? earlier, everything ? EVERYTHING : scopeOf([...paths, ...hardLinks.keys()]));
      exclusions.freeze();
      return root && "children" in root ? root.node.hash : EMPTY_TREE;
    },
  };
}

const itemOf = (node: TreeNode, previous: Item | undefined): Item =>
  previous && sameNode(nodeOf(previous), node) ? previous : { node };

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
