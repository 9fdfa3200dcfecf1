import { existsSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { HISTORY_OR_CACHE, PYTHON_LEFTOVER } from "../../../../catalog/folders.js";
import { relativeTo } from "../../../../util/paths.js";
import { runSubprocess } from "../../../../util/subprocess.js";
import { overlay, placeFor } from "../../../files.js";
import { SCENARIO_FILE } from "../../../format/location.js";

const GIT_SECONDS = 60;
/** History and caches hold the code that a task hides, and `.env` holds keys. */
const NEVER_COPIED = [HISTORY_OR_CACHE, PYTHON_LEFTOVER];
const BUILD_OUTPUT = /^(build|dist|htmlcov)$/;
const IMPORTABLE = /\.(py|so)$/;

/** Copies a project without its history, environments and build output. Gives the links that it left out. */
export async function copyProject(project: string, target: string): Promise<string[]> {
  const ignored = await ignoredByGit(project);
  const strayLinks: string[] = [];
  const has = (folder: string, name: string) => existsSync(join(project, folder, name));

  function isLeftOut(path: string): boolean {
    if (NEVER_COPIED.some((name) => name.test(basename(path)))) return true;
    if (["pyvenv.cfg", "conda-meta", SCENARIO_FILE].some((mark) => has(path, mark))) return true;
    if (BUILD_OUTPUT.test(path)) return !has(path, "__init__.py");
    // A package does not load without what its build generated, such as _version.py.
    const generated = IMPORTABLE.test(path) ? has(dirname(path), "__init__.py") : path.endsWith(".egg-info");
    return ignored.has(path) && !generated;
  }

  /** Made relative, so that nothing can be written through it into the project. */
  function copyLink(path: string): void {
    const link = join(project, path);
    const destination = existsSync(link) ? realpathSync(link) : undefined;
    if (destination === undefined || relativeTo(project, destination) === undefined) strayLinks.push(path);
    else symlinkSync(relative(dirname(link), destination) || ".", placeFor(target, path));
  }

  function copyFolder(folder: string): void {
    for (const entry of readdirSync(join(project, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (isLeftOut(path) || join(project, path) === dirname(target)) continue;
      if (entry.isDirectory()) copyFolder(path);
      else if (entry.isSymbolicLink()) copyLink(path);
      else overlay(join(project, path), target, path);
    }
  }

  copyFolder(".");
  return strayLinks.sort();
}

/** Empty if git does not manage the project, or is not installed. */
async function ignoredByGit(project: string): Promise<Set<string>> {
  const listed = await runSubprocess(
    ["git", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"],
    { cwd: project, env: { PATH: process.env.PATH, HOME: process.env.HOME }, timeoutSeconds: GIT_SECONDS },
  ).catch(() => undefined);
  const paths = listed?.code === 0 ? listed.stdout.split("\0") : [];
  return new Set(paths.map((path) => path.replace(/\/$/, "")));
}
