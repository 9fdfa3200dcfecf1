import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative, resolve } from "node:path";
import { FOREIGN_FOLDER } from "../../../catalog/folders.js";
import { readTextFile } from "../../../util/documents.js";
import { ProctorError } from "../../../util/error.js";
import type { InstructionDocument, ProjectFiles } from "./document.js";
import { projectDocuments } from "./project.js";

export interface Instructions {
  documents: InstructionDocument[];
  files: Pick<ProjectFiles, "exists">;
}

/** The instructions in files and folders. A folder is a project's root; so is `cwd`, for the files in it. */
export function instructionsOnDisk(paths: string[], cwd = process.cwd()): Instructions {
  const projects = paths.map((path) => {
    const absolute = resolve(cwd, path);
    const stats = statSync(absolute, { throwIfNoEntry: false });
    if (!stats) throw new ProctorError(`Cannot read ${path}: no such file or folder`);
    const root = stats.isDirectory() ? absolute : rootOf(absolute, cwd);
    const files = filesUnder(root);
    return {
      files,
      documents: projectDocuments(files, stats.isDirectory() ? undefined : [relative(root, absolute)]),
    };
  });
  return {
    documents: projects.flatMap(({ documents }) => documents),
    files: { exists: (path) => projects.some(({ files }) => files.exists(path)) },
  };
}

function rootOf(file: string, cwd: string): string {
  if (!relative(cwd, file).startsWith("..")) return cwd;
  const owner = /^(.*?)\/(\.claude|\.cursor|\.github|\.agents)\//.exec(file)?.[1];
  return owner ?? dirname(file.endsWith("/SKILL.md") ? dirname(file) : file);
}

function filesUnder(root: string): ProjectFiles {
  const locate = (path: string) => resolve(root, path.replace(/^~(?=\/)/, homedir()));

  function* pathsIn(prefix: string): Generator<string> {
    const entries = readdirSync(locate(prefix), { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (!entry.isDirectory()) yield prefix + entry.name;
      else if (!FOREIGN_FOLDER.test(entry.name)) yield* pathsIn(`${prefix}${entry.name}/`);
    }
  }

  return {
    paths: () => pathsIn(""),
    read: (path) =>
      statSync(locate(path), { throwIfNoEntry: false })?.isFile() ? readTextFile(locate(path)) : undefined,
    exists: (path) => existsSync(locate(path)),
  };
}
