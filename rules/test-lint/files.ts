import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, normalize, resolve } from "node:path";
import { isPytestFile } from "../../catalog/file-roles.js";
import { SKIPPED_BY_PYTEST } from "../../catalog/folders.js";
import { decodeText } from "../../util/encoding.js";
import { ProctorError } from "../../util/error.js";
import { foldersUpFrom } from "../../util/folders.js";
import type { SupportModule } from "./lint-source.js";

/** Names of helper modules. Others are not followed, since assertions in the code under test do not count. */
const SUPPORTS_TESTS = /test|helper|util|common|support|fixture|base|assert|check|harness/i;
const IMPORT = /^(?:from\s+([\w.]+)\s+import\s+(\([^)]*|.*)|import\s+([\w.]+))/gm;
const PROJECT_ROOT = [".git", "pyproject.toml", "setup.py", "pytest.ini"];

/** The files that were named, and the test files in the folders that were. */
export function testFilesIn(paths: string[]): string[] {
  const files = paths.flatMap((path) => {
    if (!existsSync(path)) throw new ProctorError(`Cannot read ${path}: no such file or folder`);
    return statSync(path).isDirectory() ? testFilesUnder(path) : [normalize(path)];
  });
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}

function testFilesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return isPytestFile(entry.name) ? [path] : [];
      return SKIPPED_BY_PYTEST.test(entry.name) || existsSync(join(path, "pyvenv.cfg"))
        ? []
        : testFilesUnder(path);
    });
}

/** Reads a source file. Non-UTF-8 bytes do no harm, since no rule depends on characters outside ASCII. */
export function readSource(file: string): string {
  const source = decodeText(readFileSync(file));
  if (source.includes("\0")) throw new ProctorError("it is not a text file");
  return source;
}

/** The helper modules that a test file imports, then the `conftest.py` files that apply to it. */
export function supportOf(file: string, source: string): SupportModule[] {
  const folders = foldersAbove(resolve(file));
  const imported = importsIn(source)
    .filter((module) => SUPPORTS_TESTS.test(module))
    .flatMap((module) => folders.map((folder) => join(folder, `${module}.py`)).find(isFile) ?? []);
  const conftests = folders.map((folder) => join(folder, "conftest.py")).filter(isFile);
  return [...new Set([...imported, ...conftests])].map((path) => ({
    name: basename(path, ".py"),
    source: decodeText(readFileSync(path)),
  }));
}

/** As paths. `from a import b` may mean the module `a`, the package `a` or the module `a/b`. */
function importsIn(source: string): string[] {
  return [...source.matchAll(IMPORT)].flatMap(([, from, names = "", whole]) => {
    const module = (from ?? whole ?? "").replaceAll(".", "/");
    return [module, ...["__init__", ...(names.match(/\w+/g) ?? [])].map((name) => `${module}/${name}`)];
  });
}

/** From the file's folder up to its project's root. */
function foldersAbove(file: string): string[] {
  const folders = foldersUpFrom(dirname(file));
  const root = folders.findIndex((folder) => PROJECT_ROOT.some((name) => existsSync(join(folder, name))));
  return root < 0 ? folders : folders.slice(0, root + 1);
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
