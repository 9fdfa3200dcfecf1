import { isUtf8 } from "node:buffer";

const ESCAPED_BYTE = /[\udc80-\udcff]/u;

/** A file's name, or its text, as a string. A byte that is not UTF-8 becomes a lone surrogate, so that none is lost. */
export function pathFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => escapeBytes(Buffer.from(run, "latin1")));
}

function escapeBytes(bytes: Buffer): string {
  let path = "";
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((candidate) => isUtf8(bytes.subarray(at, at + candidate)));
    path += length
      ? bytes.toString("utf8", at, at + length)
      : String.fromCharCode(0xdc00 + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return path;
}

/** The inverse of `pathFromBytes`, in a form that `node:fs` accepts. */
export function systemPath(path: string): string | Buffer {
  if (!ESCAPED_BYTE.test(path)) return path;
  return Buffer.concat(
    [...path].map((char) =>
      ESCAPED_BYTE.test(char) ? Buffer.of(char.charCodeAt(0) - 0xdc00) : Buffer.from(char),
    ),
  );
}

/** `path` relative to `folder`: empty for the folder itself, undefined outside it. Both are absolute. */
export function relativeTo(folder: string, path: string): string | undefined {
  if (path === folder) return "";
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Whether `path` is one of these folders, or inside one. Among relative paths, "" is the top folder. */
export const isWithin = (path: string, folders: readonly string[]) =>
  folders.some((folder) => folder === "" || relativeTo(folder, path) !== undefined);

/** The short form for people: relative inside the workspace, absolute outside it. */
export function displayPath(workspace: string, path: string): string {
  const relative = relativeTo(workspace, path);
  return relative === "" ? "." : (relative ?? path);
}

/** The path that a change leaves something at: for a rename or link, the new name. */
export function changedPath(event: { path: string; to?: string }): string {
  return event.to ?? event.path;
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
