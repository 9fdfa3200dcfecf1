import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { restoreSnapshot } from "../store/restore.js";
import type { RunReader } from "../trajectory/reader.js";
import { tempFolder } from "./folders.js";

/** Everything in a folder but .git, with modes and exact bytes, read without any of Proctor's code. */
export function folderContents(folder: string | Buffer, prefix = ""): Record<string, string> {
  const contents: Record<string, string> = {};
  for (const name of readdirSync(folder, "buffer")) {
    const path = Buffer.concat([Buffer.from(folder), Buffer.from("/"), name]);
    const key = prefix + name.toString("latin1");
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o777).toString(8);
    if (name.toString() === ".git") continue;
    if (stats.isSymbolicLink()) contents[key] = `-> ${readlinkSync(path, "latin1")}`;
    else if (stats.isFile()) contents[key] = `${mode} ${readFileSync(path, "latin1")}`;
    else if (stats.isDirectory())
      Object.assign(contents, { [key]: `${mode} folder` }, folderContents(path, `${key}/`));
  }
  return contents;
}

export function restoredContents(reader: RunReader, turn: number): Record<string, string> {
  const folder = tempFolder();
  restoreSnapshot(reader, turn, folder);
  return folderContents(folder);
}
