// The workspace as it is now. Paths are relative to it, and no symbolic link is ever followed.
import {
  chmodSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../trajectory/ids.js";
import type { TreeNode } from "../../trajectory/snapshot.js";
import { type BlobStore, EMPTY_TREE, fileNode } from "../../trajectory/tree.js";
import { codeOf, ProctorError } from "../../util/error.js";
import { pathFromBytes, systemPath } from "../../util/paths.js";
import { readRegularFile } from "../snapshots/contents.js";
import type { State } from "./merge.js";

const DRAFT = ".proctor-undo-";

export type LiveWorkspace = ReturnType<typeof openLiveWorkspace>;

export function openLiveWorkspace(root: string, blobs: BlobStore) {
  const at = (path: string) => systemPath(join(root, path));
  const statsOf = (path: string) => lstatSync(at(path), { throwIfNoEntry: false });
  const isFolder = (path: string): boolean =>
    path === "." || (isFolder(dirname(path)) && statsOf(path)?.isDirectory() === true);
  /**
   * The temporary file for a path's new contents. Its name is fixed, so a later undo can find a leftover one.
   */
  const draftOf = (path: string) => at(join(dirname(path), DRAFT + sha256(path).slice(0, 12)));

  function read(path: string): State {
    try {
      const stats = isFolder(dirname(path)) ? statsOf(path) : undefined;
      if (!stats) return undefined;
      const mode = stats.mode & 0o7777;
      if (stats.isDirectory()) return { type: "directory", mode, hash: EMPTY_TREE };
      if (stats.isSymbolicLink())
        return { type: "symlink", target: pathFromBytes(readlinkSync(at(path), "buffer")) };
      const bytes = stats.isFile() ? readRegularFile(join(root, path)) : undefined;
      return bytes
        ? fileNode(blobs, bytes, mode)
        : { type: "unknown", reason: "too large, or no regular file" };
    } catch (error) {
      if (!codeOf(error)) throw error;
      return { type: "unknown", reason: `unreadable (${codeOf(error)})` };
    }
  }

  function discardDraft(path: string): void {
    if (isFolder(dirname(path))) rmSync(draftOf(path), { force: true, recursive: true });
  }

  /** Writes to a temporary name in the same folder and renames it, so that a path never holds half of a file. */
  function write(path: string, node: TreeNode): void {
    if (!isFolder(dirname(path))) throw new ProctorError("its folder is gone");
    const draft = draftOf(path);
    try {
      if (node.type === "symlink") symlinkSync(systemPath(node.target), draft);
      if (node.type === "directory") mkdirSync(draft);
      if (node.type === "file") {
        const bytes = blobs.blob(node.hash);
        if (!bytes) throw new ProctorError("its contents are missing from the store");
        writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 });
      }
      // Under sudo, the file would otherwise become root's.
      const owner = process.getuid?.() === 0 && (statsOf(path) ?? statsOf(dirname(path)));
      if (owner) lchownSync(draft, owner.uid, owner.gid);
      // Drop the setuid and setgid bits of files, so that a crafted record cannot plant a privileged program.
      if ("mode" in node) chmodSync(draft, node.type === "file" ? node.mode & 0o777 : node.mode);
      renameSync(draft, at(path));
    } catch (error) {
      discardDraft(path);
      throw error;
    }
  }

  return {
    read,
    write,
    discardDraft,
    modifiedAt: (path: string) => statsOf(path)?.mtimeMs,
    list: (folder: string) =>
      readdirSync(at(folder), "buffer")
        .map(pathFromBytes)
        .filter((name) => !name.startsWith(DRAFT))
        .map((name) => `${folder}/${name}`),
    setMode: (path: string, mode: number) => chmodSync(at(path), mode),
    /** A folder goes only if it is empty. */
    remove: (path: string, { type }: TreeNode) => (type === "directory" ? rmdirSync : unlinkSync)(at(path)),
  };
}
