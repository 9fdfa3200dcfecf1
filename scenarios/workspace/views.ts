// The mounts that keep an attempt from the user's files, from other attempts and from the programs that grade it.
import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { dataFolders, systemFolders, toolsInTmp } from "../../sandbox/graded/view.js";
import { type Layer, layers } from "../../sandbox/mounts.js";
import { attempt } from "../../util/attempt.js";
import { findProgram } from "../../util/find-program.js";
import { proctorFiles } from "../../util/package.js";
import { relativeTo } from "../../util/paths.js";
import { attemptsRoot } from "./folders.js";

/** What an installation or a version manager keeps beside its programs. Settings and logins are not among them. */
const BESIDE_PROGRAMS =
  "bin lib lib64 libexec include pyvenv.cfg version versions installs plugins Cellar opt".split(" ");
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;
const TOOLCHAIN_VARIABLE = /^(JAVA_HOME|GOROOT|RUSTUP_HOME|PYTHONPATH|NODE_PATH|CLASSPATH|LD_LIBRARY_PATH)$/;
/** Go's cache holds the user's own code. */
const NOT_SHOWN_VARIABLE = /^(PATH|HOME|TMPDIR|GOCACHE)$/;

export const isWithin = (path: string, folders: string[]) =>
  folders.some((folder) => relativeTo(folder, path) !== undefined);

const homes = () => [homedir(), attempt(() => userInfo().homedir) ?? homedir()];

/**
 * Hides all but the system, the installed programs, what the variables name, and `more`.
 * `program` is an agent's, with the user's flags.
 */
export function privateView(env: NodeJS.ProcessEnv, more: string[] = [], program: string[] = []): Layer[] {
  const project = /^\/(opt|usr\/src)\//.test(process.cwd()) ? [process.cwd()] : [];
  const personal = [...dataFolders(), "/tmp", "/dev/shm", tmpdir(), ...homes(), ...project];
  const hidden = layers("hide", [...personal, ...toolsInTmp(env.PATH ?? "")]).filter(
    ({ target }) => target !== "/",
  );
  const covered = [...personal.filter((folder) => folder !== "/"), ...hidden.map(({ target }) => target)];
  const named = pathsIn(env, (name) => !NOT_SHOWN_VARIABLE.test(name));
  const wanted = shared([...installed(program, env), ...named, ...more]).filter((path) =>
    isWithin(path, covered),
  );
  // Mount by the wanted path, since a link that led to a program is hidden along with its folder.
  const shown = outermost(wanted).map(
    (target): Layer => ({ kind: "read", source: realpathSync(target), target }),
  );
  return [...hidden, ...shown];
}

/** Makes the system, the installed programs and `more` read-only, since graders and later attempts rely on them. */
export function toolsReadOnly(env: NodeJS.ProcessEnv, more: string[] = []): Layer[] {
  const named = pathsIn(env, (name) => TOOLCHAIN_VARIABLE.test(name));
  const tools = [...systemFolders(), ...shared([...installed([], env), ...named, ...more])];
  return layers("read", outermost(layers("read", tools).map(({ target }) => target)));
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

/** Proctor and these paths, with their links' targets. None is an attempt's, or holds the user's home or project. */
function shared(paths: string[]): string[] {
  const [personal, attempts] = [[...homes(), tmpdir(), process.cwd()], attemptsRoot()];
  return [...proctorFiles(), ...paths]
    .filter((path) => existsSync(path))
    .flatMap((path) => [resolve(path), realpathSync(path)])
    .filter(
      (path) =>
        !isWithin(path, [attempts]) && !personal.some((folder) => isWithin(folder, [realpathSync(path)])),
    );
}

/** The installations of the agent and of the programs on the PATH, as far as their links lead. */
function installed([name = "", ...flags]: string[], env: NodeJS.ProcessEnv): string[] {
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
  for (const file of [findProgram(name, env.PATH) ?? [], flags.filter(isAbsolute)].flat()) addProgram(file);
  return [...found, ...beside];
}
