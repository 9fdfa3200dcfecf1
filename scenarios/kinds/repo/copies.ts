import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { z } from "zod";
import { HISTORY_OR_CACHE, IN_PYTHON_BUILD } from "../../../catalog/folders.js";
import { ProctorError } from "../../../util/error.js";
import { runSubprocess } from "../../../util/subprocess.js";
import { scenariosBeside } from "../../format/location.js";
import { sharedLinksOf } from "../../format/shared.js";
import { lastPart } from "./python/functions.js";
import type { Task } from "./task.js";

const BUILT_PACKAGE = /^((.*\/)?dist\/)?[^/]+\.(whl|egg)$|(^|\/)dist\/[^/]+\.(tar\.\w+|zip)$/;

/** Where an interpreter would import each top-level module from, and the folders of its environment. */
const FIND_MODULES = `
import glob, importlib.util, json, os, sys, urllib.parse
roots = list(filter(None, sys.path))
environment = [*roots, sys.prefix, sys.base_prefix]
for file in [file for root in roots for file in glob.glob(glob.escape(root) + "/*.dist-info/direct_url.json")]:
    source = json.load(open(file))
    if source.get("dir_info", {}).get("editable"):
        environment.append(urllib.parse.unquote(urllib.parse.urlparse(source["url"]).path))
for name in sys.argv[1:]:
    spec = name.isidentifier() and importlib.util.find_spec(name)
    if spec:
        roots += map(os.path.dirname, spec.submodule_search_locations or filter(None, [spec.origin]))
print(json.dumps([roots, environment]))
`;

/** Deletes what could give the original code away: history, bytecode, built packages and stray copies. */
export function removeCopies(task: Task, workspace: string, folder = ""): void {
  for (const entry of readdirSync(join(workspace, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const isCopy =
      HISTORY_OR_CACHE.test(path.slice(path.lastIndexOf("/") + 1)) ||
      /\.py[co]$/.test(path) ||
      BUILT_PACKAGE.test(path) ||
      (entry.isFile() && isStrayCopy(task, workspace, path));
    if (isCopy) rmSync(join(workspace, path), { recursive: true });
    else if (entry.isDirectory()) removeCopies(task, workspace, path);
  }
}

/**
 * Whether a file is a copy of a task's file, such as `build/lib/pkg/util.py` or `pkg/util.py.orig`. Another
 * module that has the same function is not.
 */
function isStrayCopy({ functions, files }: Task, workspace: string, path: string): boolean {
  const isBuilt = IN_PYTHON_BUILD.test(path);
  return functions.some(({ file, original }) => {
    const isNamesake =
      basename(path) === basename(file)
        ? isBuilt
        : basename(path).includes(basename(file)) && !path.endsWith(".py");
    return (
      isNamesake &&
      !files.has(path) &&
      readFileSync(join(workspace, path), "utf8").replaceAll("\r\n", "\n").includes(original.text)
    );
  });
}

/** The task's files as `python` has them installed, and the packages that they are in. */
export async function installedCopies(
  task: Task,
  python: string,
  pythonPath: string[],
  workspace: string,
  env: NodeJS.ProcessEnv,
) {
  const modules = task.functions.flatMap(({ file, original }) =>
    pythonPath.flatMap((root) => {
      const path = relative(root, file);
      return path.startsWith("../")
        ? []
        : { path, top: path.replace(/\/.*|\.py$/, ""), name: lastPart(original.name) };
    }),
  );
  const [roots, environment] = await importRoots(
    python,
    modules.map(({ top }) => top),
    env,
  );
  const found = modules.flatMap(({ path, top, name }) =>
    roots.flatMap((root) => {
      if (!existsSync(root) || task.files.has(relative(workspace, join(realpathSync(root), path)))) return [];
      // A root that is a file is a zipped package.
      const [file, sign] = statSync(root).isFile() ? [root, path] : [join(root, path), `def ${name}`];
      const isOther = existsSync(file) && !readFileSync(file).includes(sign);
      return isOther ? [] : withBytecode(file).map((copy) => ({ copy, top }));
    }),
  );
  return {
    files: [...new Set(found.map(({ copy }) => copy))],
    environment,
    packages: [...new Set(found.map(({ top }) => top))],
  };
}

async function importRoots(python: string, names: string[], env: NodeJS.ProcessEnv) {
  const argv = [python, "-B", "-c", FIND_MODULES, ...names];
  const { code, stdout, stderr } = await runSubprocess(argv, { cwd: "/", env, timeoutSeconds: 120 });
  if (code !== 0) throw new ProctorError(`${python} does not run: ${stderr.trim().slice(-300)}`);
  return z
    .tuple([z.array(z.string()), z.array(z.string())])
    .parse(JSON.parse(stdout.trim().split("\n").at(-1) ?? ""));
}

/** The task's files in the other checkouts that its settings name, and their history. */
export function checkoutCopies({ config, files }: Task): string[] {
  return config.copies.flatMap((folder) =>
    [".git", ...files.keys()].flatMap((path) => withBytecode(join(folder, path))),
  );
}

function withBytecode(file: string): string[] {
  const cache = join(dirname(file), "__pycache__");
  const compiled = existsSync(cache) ? readdirSync(cache) : [];
  const own = compiled
    .filter((name) => name.startsWith(`${basename(file, ".py")}.`))
    .map((name) => join(cache, name));
  return [file, `${file}c`, ...own].filter(existsSync).map((path) => realpathSync(path));
}

/** The shared repository, and the suite's other tasks, whose stubs show other parts of the same functions. */
export function suiteCopies(scenario: string): string[] {
  const shared = sharedLinksOf(scenario).map(({ target }) => dirname(target));
  const copies = [...new Set([...shared, ...scenariosBeside(scenario)])];
  // One folder is cheaper to hide than a thousand, if it holds nothing else.
  const suite = dirname(scenario);
  const isAll = shared.length > 0 && readdirSync(suite).every((name) => copies.includes(join(suite, name)));
  return isAll ? [suite] : copies;
}
