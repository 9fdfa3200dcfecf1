import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { BUILD_LEFTOVER } from "../../../../catalog/folders.js";
import { ProctorError } from "../../../../util/error.js";
import { relativeTo } from "../../../../util/paths.js";
import { filesUnder, overlay, placeFor } from "../../../files.js";
import { runStep } from "../../../workspace/repository.js";
import { EXECUTABLE } from "../config.js";

const DOCS = [
  "{readme,usage,manual,license,licence,copying}{,.md,.markdown,.rst,.txt,.adoc}",
  "{doc,docs,man}/**/*.{md,markdown,rst,txt,adoc,texi,pod,scd,[1-8]}",
  "*.[1-8]",
];
/** These describe the source, and not the program. */
const NOT_DOCS = "**/{CMakeLists.txt,requirements*,contributing*,hacking*,architecture*,internals*,develop*}";
const ELF = Buffer.from("\x7fELF");

const isLeftBehind = (path: string) =>
  path.startsWith("target/") || path.split("/").some((name) => BUILD_LEFTOVER.test(name));

/** Copies the project without its history, what git ignores, and what an earlier build left. */
export async function copySource(project: string, copy: string, suite?: string): Promise<void> {
  if (!existsSync(project) || !statSync(project).isDirectory())
    throw new ProctorError(`${project} is not a folder`);
  const isInSuite = (path: string) =>
    suite !== undefined && suite !== project && relativeTo(suite, path) !== undefined;
  const paths = (await filesOf(project)).filter((path) => !isLeftBehind(path) && path !== EXECUTABLE);
  mkdirSync(copy, { recursive: true });
  for (const path of paths) {
    const source = join(project, path);
    const stats = lstatSync(source, { throwIfNoEntry: false });
    if (!stats || isInSuite(source)) continue;
    if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), placeFor(copy, path));
    else if (stats.isDirectory()) await copySource(source, join(copy, path));
    else if (!isCompiled(source)) overlay(source, copy, path);
  }
}

/** The documents among a source's files. A link counts only if it stays inside. */
export function docsIn(source: string, glob?: string): string[] {
  const isDoc = picomatch(glob ?? DOCS, { nocase: true, ...(!glob && { ignore: NOT_DOCS }) });
  const isOwn = (file: string) => existsSync(file) && relativeTo(source, realpathSync(file)) !== undefined;
  const docs = filesUnder(source).filter((path) => isDoc(path) && isOwn(join(source, path)));
  if (glob && docs.length === 0) throw new ProctorError(`--docs ${glob} matches no file of the project`);
  return docs;
}

/** Whether a file is a program in machine code. */
export function isCompiled(file: string): boolean {
  const stats = lstatSync(file);
  return stats.isFile() && (stats.mode & 0o111) !== 0 && readFileSync(file).subarray(0, 4).equals(ELF);
}

/** A submodule is listed as its folder. */
async function filesOf(project: string): Promise<string[]> {
  if (!existsSync(join(project, ".git"))) return filesUnder(project);
  const git = [
    "git",
    "-c",
    "core.fsmonitor=false",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ];
  const listed = await runStep("git ls-files", git, project, {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
  });
  return [...new Set(listed.split("\0").filter(Boolean))];
}
