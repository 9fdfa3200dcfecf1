import { ProctorError } from "../util/error.js";
import { memoised, oncePer } from "../util/memo.js";
import { sha256 } from "./ids.js";
import type { BlobSource } from "./reader.js";
import type { TreeNode } from "./snapshot.js";

/** A folder is a blob: the JSON of its `[name, node]` pairs in name order. Equal folders share one blob. */
export type Folder = Map<string, TreeNode>;

export interface BlobStore extends BlobSource {
  /** `kind` only says how the bytes are best kept. */
  put(bytes: Buffer, kind?: "listing"): string;
}

export interface TreeChange {
  /** Relative to the workspace. */
  path: string;
  before?: TreeNode;
  after?: TreeNode;
}

/** How many of the paths that snapshots leave out a run lists. */
export const MOST_LISTED_EXCLUSIONS = 1000;

export const EMPTY_TREE = sha256("[]");

export function memoryBlobs(blobs: Map<string, Buffer>): BlobStore {
  return {
    blob: (hash) => blobs.get(hash),
    put(bytes) {
      const hash = sha256(bytes);
      blobs.set(hash, bytes);
      return hash;
    },
  };
}

export function readFolder(blobs: BlobSource, hash: string): Folder {
  if (hash === EMPTY_TREE) return new Map();
  const bytes = blobs.blob(hash);
  if (!bytes) throw new ProctorError(`A snapshot's folder listing is missing from the store (blob ${hash})`);
  const folder: Folder = new Map(JSON.parse(bytes.toString()));
  for (const name of folder.keys()) {
    if (!isPlainName(name))
      throw new ProctorError(`A snapshot holds the invalid name ${JSON.stringify(name)}`);
  }
  return folder;
}

function isPlainName(name: string): boolean {
  return typeof name === "string" && name !== "" && name !== "." && name !== ".." && !/[/\0]/.test(name);
}

export function writeFolder(blobs: BlobStore, folder: Folder): string {
  return blobs.put(Buffer.from(JSON.stringify([...folder].sort(([a], [b]) => (a < b ? -1 : 1)))), "listing");
}

/** Looking up each file of a large folder would otherwise parse its listing once a file. */
const recentFolders = oncePer((blobs: BlobSource) =>
  memoised((hash: string) => readFolder(blobs, hash), MOST_RECENT_FOLDERS),
);
const MOST_RECENT_FOLDERS = 32;

export function findNode(blobs: BlobSource, tree: string, path: string): TreeNode | undefined {
  const folderOf = recentFolders(blobs);
  let node: TreeNode | undefined = { type: "directory", mode: 0o755, hash: tree };
  for (const name of path.split("/").filter(Boolean)) {
    if (node?.type !== "directory") return undefined;
    node = folderOf(node.hash).get(name);
  }
  return node;
}

/** Every node of a tree, each folder before what is in it. */
export function* walkTree(blobs: BlobSource, tree: string, prefix = ""): Generator<[string, TreeNode]> {
  for (const [name, node] of readFolder(blobs, tree)) {
    yield [prefix + name, node];
    if (node.type === "directory") yield* walkTree(blobs, node.hash, `${prefix}${name}/`);
  }
}

/** What differs between two trees. A folder is listed only when it appears, goes or changes mode. */
export function* diffTrees(blobs: BlobSource, from: string, to: string, prefix = ""): Generator<TreeChange> {
  if (from === to) return;
  const [left, right] = [readFolder(blobs, from), readFolder(blobs, to)];
  for (const name of [...new Set([...left.keys(), ...right.keys()])].sort()) {
    const [before, after] = [left.get(name), right.get(name)];
    if (!sameNode(before, after)) yield { path: prefix + name, before, after };
    yield* diffTrees(blobs, subtreeOf(before), subtreeOf(after), `${prefix}${name}/`);
  }
}

function subtreeOf(node: TreeNode | undefined): string {
  return node?.type === "directory" ? node.hash : EMPTY_TREE;
}

/** Two folders are the same if their modes are, whatever they hold. */
export function sameNode(a: TreeNode | undefined, b: TreeNode | undefined): boolean {
  if (a?.type === "directory" && b?.type === "directory") return a.mode === b.mode;
  return JSON.stringify(a) === JSON.stringify(b);
}

/** A new tree with each relative path set to its node, or removed for `undefined`. Parents are created. */
export function editTree(
  blobs: BlobStore,
  tree: string,
  edits: Iterable<[string, TreeNode | undefined]>,
): string {
  const folder = readFolder(blobs, tree);
  const nested = new Map<string, [string, TreeNode | undefined][]>();
  for (const [path, node] of edits) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) {
      if (!nested.has(name)) nested.set(name, []);
      nested.get(name)?.push([rest.join("/"), node]);
      continue;
    }
    nested.delete(name);
    if (node) folder.set(name, node);
    else folder.delete(name);
  }
  for (const [name, inner] of nested) {
    const parent = folder.get(name);
    if (parent?.type !== "directory" && inner.every(([, node]) => !node)) continue;
    const mode = parent?.type === "directory" ? parent.mode : 0o755;
    folder.set(name, { type: "directory", mode, hash: editTree(blobs, subtreeOf(parent), inner) });
  }
  return writeFolder(blobs, folder);
}

export function fileNode(blobs: BlobStore, bytes: Buffer, mode = 0o644): TreeNode {
  return { type: "file", mode, size: bytes.length, hash: blobs.put(bytes) };
}
