// The mounts that keep an attempt from the user's files, from other attempts and from the programs that grade it.

import { existsSync, mkdirSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve } from "node:path";
import { isCode } from "../../catalog/languages.js";
import { dataFolders, toolsInTmp } from "../../sandbox/graded/view.js";
import { type Layer, layers } from "../../sandbox/mounts.js";
import { attempt } from "../../util/attempt.js";
import { findProgram } from "../../util/find-program.js";
import { foldersUpFrom } from "../../util/folders.js";
import { proctorFiles } from "../../util/package.js";
import { isWithin, relativeTo } from "../../util/paths.js";
import { escapeRegExp } from "../../util/text.js";
import { filesUnder, plainFileAt } from "../files.js";
import { attemptsRoot, gradingRoot } from "./folders.js";

/** What an installation or a version manager keeps beside its programs. Settings and logins are not among them. */
const BESIDE_PROGRAMS =
  "bin lib lib64 libexec include pyvenv.cfg version versions installs plugins Cellar opt".split(" ");
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;
/** Go's cache holds the user's own code. */
const NOT_SHOWN_VARIABLE = /^(PATH|HOME|TMPDIR|GOCACHE)$/;
/** Parts of the system that some distributions keep under /run or /var: names, certificates and packages. */
const SYSTEM_STATE = [
  "/etc/resolv.conf",
  "/run/systemd/resolve",
  "/var/lib/ca-certificates",
  "/var/lib/dpkg",
  "/var/lib/rpm",
];
const TOOLCHAIN_VARIABLE = /(PATH|HOME|ROOT|^TMPDIR|^SSL_CERT_\w+|_CERTS)$/;
const ABSOLUTE_PATH = /(?<![\w.~$})/])\/[\w.@+/-]+/g;
const LARGEST_SCRIPT_BYTES = 1 << 20;
const SCRATCH = ["/tmp", "/var/tmp", "/dev/shm"];

const homes = () => [homedir(), attempt(() => userInfo().homedir) ?? homedir()];

/**
 * Hides all but the system, the installed programs, the paths in environment variables, and the paths in `more`.
 * `commands` are those that Proctor starts in the view, such as an agent's with the user's flags.
 */
export function privateView(env: NodeJS.ProcessEnv, more: string[] = [], commands: string[][] = []): Layer[] {
  const project = /^\/(opt|usr\/src)\//.test(process.cwd()) ? [process.cwd()] : [];
  const personal = [...dataFolders(), ...SCRATCH, tmpdir(), ...homes(), ...project];
  const hidden = layers("hide", [...personal, ...toolsInTmp(env.PATH ?? "")]).filter(
    ({ target }) => target !== "/",
  );
  const covered = [...personal.filter((folder) => folder !== "/"), ...hidden.map(({ target }) => target)];
  const named = pathsIn(env, (name) => !NOT_SHOWN_VARIABLE.test(name));
  const wanted = [...shared([...installed(commands, env), ...SYSTEM_STATE, ...more]), ...shared(named, [])];
  // Mount by the wanted path, since a link that led to a program is hidden along with its folder.
  const shown = outermost(wanted.filter((path) => isWithin(path, covered))).map(
    (target): Layer => ({ kind: "read", source: realpathSync(target), target }),
  );
  return [...hidden, ...layers("scratch", SCRATCH), ...shown];
}

/** The folders that variables such as `GOCACHE` name, writable. Only a scenario or `--env` sets one. */
export function sharedCaches(env: NodeJS.ProcessEnv): Layer[] {
  const named = pathsIn(env, (name) => /CACHE/i.test(name));
  for (const folder of named) attempt(() => mkdirSync(folder, { recursive: true }));
  return layers("write", named.filter(mayBeShown([process.cwd()])));
}

/**
 * The temporary files and folders that these commands, their scripts or the variables name, writable. The user wrote
 * those, so an agent's wrapper can keep its log there. For a file that does not exist yet, its folder is shown,
 * unless that is /tmp itself, which holds others' files.
 */
export function namedTemporaries(env: NodeJS.ProcessEnv, commands: string[][], sealed: string[]): Layer[] {
  const words = commands.flat();
  const scripts = words.filter((word) => isAbsolute(word) && isCode(word));
  const texts = [...words, ...scripts.map((file) => `${plainFileAt(file, LARGEST_SCRIPT_BYTES) ?? ""}`)];
  const named = [
    ...texts.flatMap((text) => text.match(ABSOLUTE_PATH) ?? []),
    ...pathsIn(env, (name) => !TOOLCHAIN_VARIABLE.test(name)),
  ];
  const roots = [...SCRATCH, tmpdir()];
  const tools = [...commands.flatMap(([program = ""]) => program), ...scripts, ...proctorFiles()];
  const isWanted = (path: string) =>
    isWithin(path, roots) &&
    !roots.some((root) => isWithin(root, [path])) &&
    !isWithin(path, [attemptsRoot(), gradingRoot(), ...homes(), ...tools, ...sealed]);
  const existing = named.flatMap(
    (path) => foldersUpFrom(resolve(path)).find((each) => existsSync(each)) ?? [],
  );
  return layers("write", existing.filter(isWanted)).filter(({ target }) => isWanted(target));
}

/** Hides the other attempts. The programs that are lent to this one stay as they are for grading. */
export const ownAttemptOnly = (root: string): Layer[] => [
  ...layers("hide", [attemptsRoot()]),
  ...layers("write", [root]),
  ...layers("read", [join(root, "bin")]),
];

const pathsIn = (env: NodeJS.ProcessEnv, isWanted: (name: string) => boolean) =>
  Object.entries(env).flatMap(([name, value = ""]) =>
    isWanted(name) ? value.split(delimiter).filter(isAbsolute) : [],
  );

const outermost = (paths: string[]) =>
  [...new Set(paths)].filter((path) => !paths.some((outer) => relativeTo(outer, path)));

/** Whether a path exists, is not an attempt's or a grader's, and holds neither the user's home nor `projects`. */
function mayBeShown(projects: string[]): (path: string) => boolean {
  const [personal, ofAttempts] = [
    [...homes(), tmpdir(), ...projects],
    [attemptsRoot(), gradingRoot()],
  ];
  return (path) =>
    existsSync(path) &&
    !isWithin(path, ofAttempts) &&
    !personal.some((folder) => isWithin(folder, [realpathSync(path)]));
}

/** Proctor and those of these paths that may be shown, with their links' targets. */
function shared(paths: string[], projects = [process.cwd()]): string[] {
  return [...proctorFiles(), ...paths]
    .filter((path) => existsSync(path))
    .flatMap((path) => [resolve(path), realpathSync(path)])
    .filter(mayBeShown(projects));
}

/** What a script may import from its own folder: packages, and the files in its language that it or they name. */
function modulesBeside(script: string): string[] {
  if (!isCode(script)) return [];
  const folder = dirname(realpathSync(script));
  const names = attempt(() => readdirSync(folder)) ?? [];
  const modules = names.filter(
    (name) => extname(name) === extname(script) || existsSync(join(folder, name, "__init__.py")),
  );
  // The loop also visits what it adds.
  const found = new Set([basename(realpathSync(script))]);
  for (const importer of found) {
    const path = join(folder, importer);
    const inPackage = existsSync(join(path, "__init__.py")) ? filesUnder(path).filter(isCode) : [""];
    const text = inPackage
      .map((file) => plainFileAt(join(path, file), LARGEST_SCRIPT_BYTES) ?? "")
      .join("\n");
    for (const name of modules) if (importOf(name).test(text)) found.add(name);
  }
  return [...found, "package.json", "node_modules"].map((name) => join(folder, name));
}

/** Matches a module's whole name, `./name`, or Python's `import name`. */
function importOf(file: string): RegExp {
  const [name, stem] = [escapeRegExp(file), escapeRegExp(basename(file, extname(file)))];
  return new RegExp(String.raw`(?<![\w.-])${name}\b|\./${stem}\b|^\s*(from|import)\b.*\b${stem}\b`, "m");
}

/** The installations of these commands and of the programs on the PATH, as far as their links lead. */
function installed(commands: string[][], env: NodeJS.ProcessEnv): string[] {
  const found = new Set<string>();
  const beside: string[] = [];

  function addFolder(folder: string): void {
    if (found.has(folder) || SYSTEM_PROGRAMS.test(folder)) return;
    found.add(folder);
    const prefix = dirname(folder);
    if (basename(prefix) === "node_modules") found.add(prefix);
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
      if (entry.isSymbolicLink()) addProgram(join(folder, entry.name));
    if (!/^(bin|shims)$/.test(basename(folder)) || homes().includes(prefix)) return;
    if (existsSync(join(prefix, "conda-meta"))) beside.push(prefix);
    for (const name of BESIDE_PROGRAMS) beside.push(join(prefix, name));
  }

  function addProgram(file: string): void {
    if (found.has(file) || !attempt(() => statSync(file).isFile())) return;
    found.add(file);
    const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
    if (packages) found.add(packages);
    else if (basename(dirname(file)) === "bin") addFolder(dirname(file));
    const link = attempt(() => readlinkSync(file));
    if (link) addProgram(resolve(realpathSync(dirname(file)), link));
  }

  const onPath = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  for (const folder of onPath) addFolder(resolve(folder));
  for (const [name = "", ...flags] of commands) {
    const given = [name, ...flags.map((flag) => flag.replace(/^--[\w-]+=/, ""))].filter(
      (word) => isAbsolute(word) && existsSync(word),
    );
    const program = findProgram(name, env.PATH);
    const interpreter =
      program && /^#!\s*(\/\S+)/.exec(`${plainFileAt(realpathSync(program), LARGEST_SCRIPT_BYTES)}`)?.[1];
    for (const file of [program ?? [], interpreter ?? [], given].flat()) addProgram(file);
    beside.push(...given, ...given.flatMap(modulesBeside));
  }
  return [...found, ...beside];
}
