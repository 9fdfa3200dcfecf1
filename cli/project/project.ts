import { readFileSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { sha256 } from "../../trajectory/ids.js";
import { attempt } from "../../util/attempt.js";
import { nearestFolderWith } from "../../util/folders.js";
import { relativeTo } from "../../util/paths.js";
import type { ProjectSettings } from "./settings.js";

export const PROJECT_FILE = "proctor.yaml";

/** The SHA-256 of files by absolute path. A file that cannot be read has an empty one. */
export type Contents = Record<string, string>;

export interface Project {
  folder: string;
  /** Relative to the current folder. */
  file: string;
  /** The project file's absolute path, with links to its folder resolved. */
  path: string;
  settings: ProjectSettings;
  /** Hashes of the project file, its rule files and its judges file, as they were read. */
  contents: Contents;
}

/** The project that a run belongs to. With a `workspace`, only that folder can be it. */
export async function openProject(workspace: string | undefined): Promise<Project | undefined> {
  const folder = findProject(workspace);
  if (!folder) return undefined;
  const file = relative(".", join(folder, PROJECT_FILE));
  const { filesNamedIn, readProjectFile } = await import("./settings.js");
  const settings = readProjectFile(file);
  const path = join(realpathSync(folder), PROJECT_FILE);
  return { folder, file, path, settings, contents: contentsOf([file, ...filesNamedIn(settings)]) };
}

export function contentsOf(files: string[]): Contents {
  return Object.fromEntries(files.map((file) => [resolve(file), hashOf(file)]));
}

export function changedSince(contents: Contents): string[] {
  return Object.keys(contents).filter((path) => hashOf(path) !== contents[path]);
}

const hashOf = (file: string) => attempt(() => sha256(readFileSync(file))) ?? "";

/** Never looks above a git repository, or above the current folder without one: a file in /tmp could be anyone's. */
function findProject(workspace: string | undefined): string | undefined {
  const start = resolve(workspace ?? ".");
  const top = (workspace === undefined && nearestFolderWith(".git", start)) || start;
  const found = nearestFolderWith(PROJECT_FILE, start);
  return found && relativeTo(top, found) !== undefined ? found : undefined;
}
